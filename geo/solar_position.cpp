#include "geo/solar_position.hpp"

#include <cmath>
#include <numbers>

namespace clino {

EarthVector direction_of_sun(std::chrono::sys_seconds time) {
  using namespace std::chrono;
  constexpr double radians = std::numbers::pi / 180;
  const double days =
      duration<double, std::chrono::days::period>(time - (sys_days(2000y / 1 / 1) + 12h)).count();
  const double centuries = days / 36525;

  const double anomaly = (357.52911 + 35999.05029 * centuries) * radians;
  const double centre = (1.914602 - 0.004817 * centuries) * std::sin(anomaly) +
                        0.019993 * std::sin(2 * anomaly) + 0.000289 * std::sin(3 * anomaly);
  constexpr double aberration = 0.00569;
  const double longitude = (280.46646 + 36000.76983 * centuries + centre - aberration) * radians;
  const double obliquity = (23.439291 - 0.0130042 * centuries) * radians;

  // The equatorial axes are turned by the sidereal time at Greenwich.
  const double x = std::cos(longitude);
  const double y = std::cos(obliquity) * std::sin(longitude);
  const double turn = (280.46061837 + 360.98564736629 * days) * radians;
  return {x * std::cos(turn) + y * std::sin(turn), y * std::cos(turn) - x * std::sin(turn),
          std::sin(obliquity) * std::sin(longitude)};
}

}  // namespace clino
