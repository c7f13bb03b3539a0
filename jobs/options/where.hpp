#pragma once

// The conditions of --where.

#include "core/pipeline/task.hpp"

namespace clino {

struct Where {
  const Product* product;
  Condition condition;  // whose plane is for a pass to say
};

// A Float32 meets one exactly when it meets the condition as it is written. Throws UsageError.
std::vector<Where> conditions_in(const Questions& questions);

// The planes of a pass that makes these products: they, then whatever else its conditions and
// measures need.
std::vector<const Product*> with_helpers(std::vector<const Product*> products,
                                         const Questions& questions);

std::vector<Condition> conditions_on(const std::vector<const Product*>& planes,
                                     const Questions& questions);

}  // namespace clino
