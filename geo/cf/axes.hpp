#pragma once

#include "geo/cf/attributes.hpp"

namespace clino {

// A dimension, with its coordinate variable if it has one.
struct CfAxis {
  std::string name;
  Attributes attributes;
  std::vector<double> centres;
};

enum class AxisRole { unknown, x, y };

// Decides whether an axis is x or y from its attributes, or failing that from its name.
AxisRole role_of(const CfAxis& axis);

// The size of one unit of an axis's coordinates. Neither size is set if the unit is unknown.
struct AxisUnit {
  std::optional<double> metres;
  std::optional<double> degrees;
  bool is_other = false;  // the axis states a unit that is not a known length or angle
};
AxisUnit unit_of(const CfAxis& axis);

// Coordinates that are evenly spaced.
struct EvenSpacing {
  double first;
  double step;
  double slack;  // how far rounding may have moved any coordinate
};

// Returns the spacing of `centres`, or nullopt if they are not evenly spaced. There must be at
// least two. If `in_degrees`, they may jump by 360, as longitudes do at the antimeridian.
std::optional<EvenSpacing> even_spacing_of(std::vector<double> centres, bool in_degrees);

}  // namespace clino
