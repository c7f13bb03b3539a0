#include "geo/cf/values.hpp"

#include "core/text.hpp"

namespace clino {

VoidRules void_rules_in(const Attributes& attributes, int integer_bits) {
  // A classic netCDF file has no unsigned types, so it stores 65535 as -1.
  const bool is_unsigned = integer_bits > 0 && lowercase(attributes.text("_Unsigned")) == "true";
  const auto as_stored = [&](double value) {
    return is_unsigned && value < 0 ? value + std::ldexp(1.0, integer_bits) : value;
  };
  VoidRules rules;
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (const double mark : attributes.numbers(name)) {
      if (std::isfinite(mark)) rules.marks.push_back(as_stored(mark));
    }
  }
  std::vector<double> range = attributes.numbers("valid_range");
  if (range.size() != 2) {
    range = {attributes.number("valid_min").value_or(-INFINITY),
             attributes.number("valid_max").value_or(INFINITY)};
  }
  // CF gives the valid range in packed values. A floating-point range on packed integers shows that
  // the writer gave unpacked values instead.
  const double scale = attributes.number("scale_factor").value_or(1);
  const double offset = attributes.number("add_offset").value_or(0);
  const bool unpacked = integer_bits > 0 && (scale != 1 || offset != 0) &&
                        contains(attributes.text({"valid_range", "valid_min", "valid_max"}), ".");
  for (double& end : range) end = unpacked ? std::round((end - offset) / scale) : as_stored(end);
  if (unpacked && scale < 0) std::swap(range[0], range[1]);
  if (range[0] <= range[1]) {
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
