#include "io/input/height_unit.hpp"

#include <cmath>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/crs.hpp"

namespace clino {
namespace {

// The two feet differ by less.
bool alike(double metres, double other) {
  return std::abs(metres / other - 1) < 1e-5;
}

std::optional<LengthUnit> unit_in_file(const std::string& path, const HeightClues& clues,
                                       Warnings& warnings) {
  std::optional<LengthUnit> agreed;
  for (const StatedUnit& stated : clues.stated) {
    std::optional<LengthUnit> unit = parse_length_unit(stated.band);
    if (!unit && stated.vertical_metres) unit = {stated.vertical_name, *stated.vertical_metres};
    if (!unit) {
      warnings.add(concat(path, " gives its heights' unit as \"", stated.band,
                          "\", which is no known length and is ignored; --z-unit gives one."));
    } else if (!agreed) {
      agreed = unit;
    } else if (!alike(agreed->metres, unit->metres)) {
      throw InputError(concat(path, " mixes sources with heights in ", agreed->name, " and in ",
                              unit->name,
                              "; convert them, or give --z-unit if they are mislabelled."));
    }
  }
  return agreed;
}

LengthUnit choose_unit(const std::string& path, const HeightClues& clues, Warnings& warnings) {
  const InputOptions& options = clues.options;
  if (options.z_unit) {
    if (auto unit = parse_length_unit(*options.z_unit)) return *unit;
    throw UsageError(
        concat("--z-unit ", *options.z_unit,
               " is not a known length; use m, dm, cm, mm, km, ft, us-ft, in, yd or fathom."));
  }
  if (auto unit = vertical_unit(clues.user_crs)) return *unit;
  if (options.rgb && clues.crs != nullptr) return {"m", 1};  // both packings define it so

  const std::optional<LengthUnit> stated = unit_in_file(path, clues, warnings);
  if (clues.crs == nullptr) {
    if (stated && stated->metres != 1) {
      warnings.add(concat(path, " has no CRS, so its cells are taken to be in ", stated->name,
                          " like its heights; if they are in metres, give --z-unit ", stated->name,
                          "."));
    }
    return {stated ? stated->name : "map units", 1};
  }

  const LengthUnit across = linear_unit(clues.crs).value_or(LengthUnit{"m", 1});
  if (!stated && across.metres != 1) {
    warnings.add(concat(path, " does not give its heights' unit, so they are taken to be in ",
                        across.name, " like its CRS; --z-unit gives another."));
  }
  if (stated && options.z_factor && !alike(stated->metres, across.metres)) {
    warnings.add(
        concat(path, " has heights in ", stated->name, ", which are converted to ", across.name,
               " before --z-factor applies; if the factor is that conversion, leave it out."));
  }
  return stated.value_or(across);
}

}  // namespace

HeightScale height_scale(const std::string& path, const HeightClues& clues, Warnings& warnings) {
  const LengthUnit unit = choose_unit(path, clues, warnings);
  const double step = clues.band_scale * clues.options.z_factor.value_or(1);
  return {{step, unit.metres * step}, unit.name};
}

}  // namespace clino
