#pragma once

#include <optional>
#include <string>

namespace clino {

struct LengthUnit {
  std::string name;
  double metres = 1;
  double per_value = 1;  // units in a stored value of 1: 100 for "100 km"
};

// Returns the unit that is `metres` long, under clino's name for it if it has one, or else `name`.
LengthUnit length_unit_of(const std::string& name, double metres);

// Parses free text that names a unit, in any case and usual spelling: "ft", "height in metres",
// "0.1 m". Geopotential counts as metres of height. Returns nullopt if no length is recognised.
std::optional<LengthUnit> parse_length_unit(const std::string& words);

// Like parse_length_unit(), but the text must be a unit's name and nothing else.
std::optional<LengthUnit> length_unit_named(const std::string& name);

// Whether the text of a unit field is only a placeholder, such as "unspecified" or "1".
bool states_no_unit(const std::string& words);

// Whether two lengths agree to 1 part in 100,000. The international and US survey feet do.
bool same_length(double metres, double other);

}  // namespace clino
