#include "geo/cf/values.hpp"

#include "core/text.hpp"

namespace clino {

VoidRules void_rules_in(const Attributes& attributes, bool whole_numbers) {
  VoidRules rules;
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (const double mark : attributes.numbers(name)) {
      if (std::isfinite(mark)) rules.marks.push_back(mark);
    }
  }
  std::vector<double> range = attributes.numbers("valid_range");
  if (range.size() != 2) {
    range = {attributes.number("valid_min").value_or(-INFINITY),
             attributes.number("valid_max").value_or(INFINITY)};
  }
  // The range is of stored values. A fraction shows that the writer gave it unpacked instead.
  const bool unpacked =
      whole_numbers && (range[0] != std::floor(range[0]) || range[1] != std::floor(range[1]));
  if (!unpacked && range[0] <= range[1]) {
    rules.lowest = range[0];
    rules.highest = range[1];
  }
  return rules;
}

std::optional<bool> downward_in(const Attributes& attributes) {
  const std::string positive = lowercase(attributes.text("positive"));
  if (is_one_of(positive, {"up", "down"})) return positive == "down";
  const std::string name = attributes.text("standard_name");
  if (name == "depth" || name.starts_with("sea_floor_depth")) return true;
  return std::nullopt;
}

}  // namespace clino
