#pragma once

// What a variable's attributes say of its values, by the CF conventions.

#include <cmath>

#include "geo/cf/attributes.hpp"

namespace clino {

// The stored values that are voids.
struct VoidRules {
  std::vector<double> marks;
  double lowest = -INFINITY;  // of those that are valid
  double highest = INFINITY;

  [[nodiscard]] bool has_range() const { return lowest > -INFINITY || highest < INFINITY; }
  bool operator==(const VoidRules&) const = default;
};

// `whole_numbers` says that the values are stored as integers.
VoidRules void_rules_in(const Attributes& attributes, bool whole_numbers);

// Whether the values are depths; nothing if the attributes do not say.
std::optional<bool> downward_in(const Attributes& attributes);

}  // namespace clino
