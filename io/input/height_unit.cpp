#include "io/input/height_unit.hpp"

#include <cmath>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"

namespace clino {
namespace {

std::optional<LengthUnit> unit_in_file(const std::string& path, const HeightClues& clues,
                                       Warnings& warnings) {
  std::optional<LengthUnit> agreed;
  for (const StatedUnit& stated : clues.stated.units) {
    std::optional<LengthUnit> unit = parse_length_unit(stated.band);
    if (!unit && stated.vertical_metres) unit = {stated.vertical_name, *stated.vertical_metres};
    if (!unit) {
      warnings.add(
          fmt::format("{} gives its heights' unit as \"{}\", which is no known length and is "
                      "ignored; --z-unit gives one.",
                      path, stated.band));
    } else if (!agreed) {
      agreed = unit;
    } else if (!same_length(agreed->metres * agreed->per_value, unit->metres * unit->per_value)) {
      throw InputError(
          fmt::format("{} mixes sources with heights in {} and in {}; convert them, or give "
                      "--z-unit if they are mislabelled.",
                      path, agreed->name, unit->name));
    }
  }
  return agreed;
}

LengthUnit choose_unit(const std::string& path, const HeightClues& clues, Warnings& warnings) {
  const InputOptions& options = clues.options;
  if (options.z_unit) {
    if (auto unit = parse_length_unit(*options.z_unit)) return *unit;
    throw UsageError(fmt::format(
        "--z-unit {} is not a known length; use m, dm, cm, mm, km, ft, us-ft, in, yd or fathom.",
        *options.z_unit));
  }
  if (auto unit = vertical_unit(clues.user_crs)) return *unit;
  if (options.rgb && clues.crs != nullptr) return {"m", 1};  // both packings define it so

  const std::optional<LengthUnit> stated = unit_in_file(path, clues, warnings);
  if (clues.crs == nullptr && !clues.axis_metres) {
    if (stated && stated->metres != 1) {
      warnings.add(
          fmt::format("{} has no CRS, so its cells are taken to be in {} like its heights; if they "
                      "are in metres, give --z-unit {}.",
                      path, stated->name, stated->name));
    }
    return {stated ? stated->name : "map units", 1, stated ? stated->per_value : 1};
  }

  LengthUnit across = clues.crs == nullptr ? length_unit_of("its axes' unit", *clues.axis_metres)
                                           : linear_unit(clues.crs).value_or(LengthUnit{"m", 1});
  if (!stated && across.metres >= 100)
    across = {"m", 1};  // maps may be in kilometres, but heights are not
  if (!stated && across.metres != 1) {
    warnings.add(
        fmt::format("{} does not give its heights' unit, so they are taken to be in {} like its "
                    "{}; --z-unit gives another.",
                    path, across.name, clues.crs != nullptr ? "CRS" : "axes"));
  }
  if (stated && options.z_factor && !same_length(stated->metres, across.metres)) {
    warnings.add(
        fmt::format("{} has heights in {}, which are converted to {} before --z-factor applies; if "
                    "the factor is that conversion, leave it out.",
                    path, stated->name, across.name));
  }
  return stated.value_or(across);
}

}  // namespace

HeightScale height_scale(const std::string& path, const HeightClues& clues, Warnings& warnings) {
  const LengthUnit unit = choose_unit(path, clues, warnings);
  // A negative factor is the user saying that these are depths, which is not applied twice.
  const double factor = clues.options.z_factor.value_or(1);
  const bool downward =
      vertical_unit(clues.user_crs) ? points_down(clues.user_crs) : clues.stated.downward;
  const double step = clues.stated.scale * unit.per_value * (downward ? -std::abs(factor) : factor);
  return {{step, unit.metres * step}, unit.name};
}

}  // namespace clino
