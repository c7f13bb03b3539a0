#pragma once

// What a variable's attributes say of its values, by the CF conventions.

#include <cmath>

#include "geo/cf/attributes.hpp"

namespace clino {

// The stored values that are voids.
struct VoidRules {
  std::vector<double> marks;
  double lowest = -INFINITY;  // the valid range, outside which values are voids
  double highest = INFINITY;

  [[nodiscard]] bool has_range() const { return lowest > -INFINITY || highest < INFINITY; }
  bool operator==(const VoidRules&) const = default;
};

// Reads _FillValue, missing_value and the valid range. `integer_bits` is the width of the stored
// type, or 0 if that type is floating-point.
VoidRules void_rules_in(const Attributes& attributes, int integer_bits);

// Whether the values are depths, or nullopt if the attributes do not say.
std::optional<bool> downward_in(const Attributes& attributes);

}  // namespace clino
