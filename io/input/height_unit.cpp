#include "io/input/height_unit.hpp"

#include <cmath>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"

namespace clino {
namespace {

std::optional<LengthUnit> unit_in_file(const std::string& path, const HeightClues& clues) {
  std::optional<LengthUnit> agreed;
  for (const StatedUnit& stated : clues.stated.units) {
    std::optional<LengthUnit> unit = parse_length_unit(stated.band);
    if (!unit && stated.vertical_metres) unit = {stated.vertical_name, *stated.vertical_metres};
    if (!unit) {
      refuse_unknown_unit(path, stated.band);
    }
    if (!agreed) {
      agreed = unit;
    } else if (!same_length(agreed->metres * agreed->per_value, unit->metres * unit->per_value)) {
      throw InputError(
          fmt::format("{} mixes sources with heights in {} and in {}; convert them, or give "
                      "--z-unit if they are mislabelled.",
                      path, agreed->name, unit->name),
          "z-unit");
    }
  }
  return agreed;
}

// The height unit that the options give or imply, or nullopt if it is left to the file.
std::optional<LengthUnit> unit_in_options(const HeightClues& clues) {
  const InputOptions& options = clues.options;
  if (options.z_unit) {
    if (auto unit = parse_length_unit(*options.z_unit)) return unit;
    throw UsageError(fmt::format("--z-unit {} is not a known length; use m, dm, cm, mm, km, ft, "
                                 "us-ft, in, yd or fathom.",
                                 *options.z_unit),
                     "z-unit");
  }
  if (auto unit = vertical_unit(clues.user_crs)) return unit;
  // Both RGB encodings are defined in metres.
  if (options.rgb && clues.crs != nullptr) return LengthUnit{"m", 1};
  return std::nullopt;
}

// The unit of the map's axes; metres if they are angles, or have none.
LengthUnit horizontal_unit(const HeightClues& clues) {
  if (clues.crs != nullptr) return linear_unit(clues.crs).value_or(LengthUnit{"m", 1});
  return length_unit_of("its axes' unit", clues.axis_metres.value_or(1));
}

// Refuses a --z-factor that repeats a conversion which clino already makes. Other programs need
// such a factor, so users give it out of habit.
void refuse_second_conversion(const std::string& path, const HeightClues& clues,
                              const LengthUnit& unit, const LengthUnit& across) {
  const double factor = std::abs(clues.options.z_factor.value_or(1));
  const auto repeats = [&](double conversion, double within = 0.02) {
    return !same_length(conversion, 1) && std::abs(factor / conversion - 1) < within;
  };
  const auto refuse = [&](const std::string& conversion, const std::string& override) {
    throw InputError(
        fmt::format(
            "clino {} by itself, and --z-factor {} would do that a second time; leave it out{}.",
            conversion, readable(factor), override),
        "z-factor");
  };
  if (repeats(unit.metres * unit.per_value / across.metres)) {
    refuse(fmt::format("converts the heights of {} from {} to {}", path, unit.name, across.name),
           fmt::format(", or give --z-unit {} to apply the factor alone", across.name));
  }
  // Where the cells are in feet too, there is nothing to convert, but the habit is the same.
  // No option overrides this refusal, so a round factor such as 0.3 is let through.
  if ((clues.crs != nullptr || clues.axis_metres) && repeats(unit.metres * unit.per_value, 0.002))
    refuse(fmt::format("allows for the heights of {} being in {}", path, unit.name), "");
  if (repeats(std::abs(clues.stated.scale)))
    refuse(fmt::format("applies the band scale of {}", path), "");
  // Factors in this range convert metres or feet to degrees, at any latitude up to 85 degrees.
  if (clues.crs != nullptr && is_angular(clues.crs) && !clues.options.cell_size && factor > 2e-6 &&
      factor < 1e-4)
    refuse(fmt::format("converts the degrees of {} to metres", path), "");
}

}  // namespace

void refuse_unknown_unit(const std::string& path, const std::string& words) {
  throw InputError(
      fmt::format("{} gives its heights' unit as \"{}\", which is no length that clino knows; give "
                  "--z-unit, and --z-factor for any multiple of that.",
                  path, words),
      "z-unit");
}

HeightScale height_scale(const std::string& path, const HeightClues& clues, Warnings& warnings) {
  const std::optional<LengthUnit> given = unit_in_options(clues);
  const std::optional<LengthUnit> stated = given ? given : unit_in_file(path, clues);
  const bool has_map_unit = clues.crs != nullptr || clues.axis_metres;
  const LengthUnit across =
      has_map_unit || given ? horizontal_unit(clues) : stated.value_or(LengthUnit{"map units", 1});
  // Maps may be in kilometres, but heights are not.
  const LengthUnit unit = stated.value_or(across.metres >= 100 ? LengthUnit{"m", 1} : across);
  if (!stated && unit.metres != 1) {
    warnings.add(
        fmt::format("{} does not give its heights' unit, so they are taken to be in {} like its "
                    "{}; --z-unit gives another.",
                    path, unit.name, clues.crs != nullptr ? "CRS" : "axes"));
  }
  if (!has_map_unit && across.metres != 1) {
    warnings.add(
        fmt::format("{} has no CRS, so its cells are taken to be in {} like its heights; if they "
                    "are in metres, give --z-unit {}.",
                    path, unit.name, unit.name));
  }
  refuse_second_conversion(path, clues, unit, across);

  // A negative factor is the user's way of saying that the values are depths. If the file says so
  // too, the sign is flipped only once.
  const double factor = clues.options.z_factor.value_or(1);
  const bool downward =
      vertical_unit(clues.user_crs) ? points_down(clues.user_crs) : clues.stated.downward;
  const double step = clues.stated.scale * unit.per_value * (downward ? -std::abs(factor) : factor);
  return {{step, unit.metres * step}, unit.name, !stated, has_map_unit ? 1 : across.metres};
}

}  // namespace clino
