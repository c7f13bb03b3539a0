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

// By its attributes, or else by its name.
AxisRole role_of(const CfAxis& axis);

// What one unit of its coordinates is. Nothing of either if it does not say.
struct AxisUnit {
  std::optional<double> metres;
  std::optional<double> degrees;
  bool is_other = false;  // it names a unit that is neither
};
AxisUnit unit_of(const CfAxis& axis);

// Coordinates that are evenly spaced.
struct EvenSpacing {
  double first;
  double step;
  double slack;  // how far rounding may have moved any of them
};

// Nothing if they are not. There must be two at least. Longitudes may jump by a turn.
std::optional<EvenSpacing> even_spacing_of(std::vector<double> centres, bool in_degrees);

}  // namespace clino
