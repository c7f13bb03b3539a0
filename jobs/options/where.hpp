#pragma once

// The conditions of --where.

#include "core/pipeline/task.hpp"

namespace clino {

struct Where {
  const Product* product;
  Condition condition;  // the plane index is unset until a pass assigns it
  std::string name;     // in lower case. In a stack it may be a band's, such as "slope@30m"
};

// Parses the --where conditions. The bounds are rounded so that a Float32 value passes exactly when
// it meets the condition as written. Throws UsageError for a malformed condition, or too many.
std::vector<Where> conditions_in(const Questions& questions);

// Returns all that a pass must compute: `products`, followed by any others that --where and
// --measure need.
std::vector<const Product*> with_required_products(std::vector<const Product*> products,
                                                   const Questions& questions);

// Returns the --where conditions, each with the index in `planes` of the product that it tests.
std::vector<Condition> conditions_on(const std::vector<const Product*>& planes,
                                     const Questions& questions);

}  // namespace clino
