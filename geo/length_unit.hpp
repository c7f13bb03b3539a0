#pragma once

#include <optional>
#include <string>

namespace clino {

struct LengthUnit {
  std::string name;
  double metres = 1;
  double per_value = 1;  // how many of it a value of 1 is: 100 for "100 km"
};

// Under our own name for it, if we have one.
LengthUnit length_unit_of(const std::string& name, double metres);

// From words that name a unit in any case and usual spelling: "ft", "height in metres", "0.1 m".
// Geopotential counts as metres of height.
std::optional<LengthUnit> parse_length_unit(const std::string& words);

// From nothing but a unit's name, in any case and usual spelling.
std::optional<LengthUnit> length_unit_named(const std::string& name);

// Whether words that stand where a unit should only say that there is none: "unspecified", "1".
bool states_no_unit(const std::string& words);

// The two feet differ by less.
bool same_length(double metres, double other);

}  // namespace clino
