#include "geo/cf/axes.hpp"

#include <cmath>
#include <numbers>

#include "core/text.hpp"
#include "geo/length_unit.hpp"

namespace clino {
namespace {

// Returns the axis's units in lower case, without underscores, spaces or the letter s, so that
// "degrees_east" and "degree_E" both start with "degreee".
std::string angle_unit_of(const CfAxis& axis) {
  std::string unit = lowercase(axis.attributes.text("units"));
  std::erase_if(unit, [](char c) { return c == '_' || c == ' ' || c == 's'; });
  return unit.starts_with("decimal") ? unit.substr(7) : unit;
}

bool is_named_for_an_angle(const CfAxis& axis) {
  const std::string standard = axis.attributes.text("standard_name");
  return standard.ends_with("longitude") || standard.ends_with("latitude") ||
         is_one_of(lowercase(axis.name),
                   {"lon", "long", "lons", "longitude", "lat", "lats", "latitude"});
}

// Estimates how far rounding may have moved the coordinates. Writers often round them to Float32,
// whatever type they then store, or to a few decimal places.
double rounding_of(const std::vector<double>& centres, double step) {
  const auto all = [&](auto test) { return std::all_of(centres.begin(), centres.end(), test); };
  double rounding = 0;
  if (all([](double value) { return static_cast<float>(value) == value; })) {
    const auto largest =
        static_cast<float>(std::max(std::abs(centres.front()), std::abs(centres.back())));
    rounding = 2 * (std::nextafter(largest, INFINITY) - largest);
  }
  const double decimal = std::pow(10, std::floor(std::log10(std::abs(step) / 20)));
  for (const double unit : {decimal, decimal / 10}) {
    const double near = std::max(rounding, 1e-4 * unit);
    if (all([&](double value) { return std::abs(std::remainder(value, unit)) <= near; }))
      return rounding + unit;
  }
  return rounding;
}

}  // namespace

AxisRole role_of(const CfAxis& axis) {
  const std::string letter = lowercase(axis.attributes.text({"axis", "_CoordinateAxisType"}));
  if (is_one_of(letter, {"x", "lon", "geox"})) return AxisRole::x;
  if (is_one_of(letter, {"y", "lat", "geoy"})) return AxisRole::y;

  const std::string standard = axis.attributes.text("standard_name");
  const std::string unit = angle_unit_of(axis);
  if (standard.ends_with("longitude") || contains(standard, "_x_") || unit.starts_with("degreee"))
    return AxisRole::x;
  if (standard.ends_with("latitude") || contains(standard, "_y_") || unit.starts_with("degreen"))
    return AxisRole::y;

  const std::string name = lowercase(axis.name);
  if (is_one_of(name, {"x", "xc", "lon", "long", "lons", "rlon", "longitude", "east", "easting"}))
    return AxisRole::x;
  if (is_one_of(name, {"y", "yc", "lat", "lats", "rlat", "latitude", "north", "northing"}))
    return AxisRole::y;
  return AxisRole::unknown;
}

AxisUnit unit_of(const CfAxis& axis) {
  const std::string angle = angle_unit_of(axis);
  if (angle.starts_with("deg")) return {.degrees = 1};
  if (const auto length = parse_length_unit(axis.attributes.text("units")))
    return {length->metres * length->per_value};
  const bool unstated = states_no_unit(axis.attributes.text("units"));
  if (!is_named_for_an_angle(axis)) return {.is_other = !unstated};
  if (angle.starts_with("rad")) return {.degrees = 180 / std::numbers::pi};
  // The axis's name implies degrees, but only if the coordinates are in range for degrees.
  const bool fit = std::all_of(axis.centres.begin(), axis.centres.end(),
                               [](double value) { return std::abs(value) <= 361; });
  return fit ? AxisUnit{.degrees = 1} : AxisUnit();
}

std::optional<EvenSpacing> even_spacing_of(std::vector<double> centres, bool in_degrees) {
  const std::vector<double> stored = centres;
  for (std::size_t k = 1; in_degrees && centres.size() > 2 && k < centres.size(); ++k) {
    centres[k] -= 360 * std::round((centres[k] - centres[k - 1]) / 360);
  }
  const double step = (centres.back() - centres.front()) / static_cast<double>(centres.size() - 1);
  if (!std::isfinite(step)) return std::nullopt;
  const double slack = std::max(1e-3 * std::abs(step), rounding_of(stored, step));
  for (std::size_t k = 0; k < centres.size(); ++k) {
    if (!(std::abs(centres[k] - centres.front() - static_cast<double>(k) * step) <= slack))
      return std::nullopt;
  }
  return EvenSpacing{centres.front(), step, slack};
}

}  // namespace clino
