#include "core/rays.hpp"

#include <cmath>
#include <numbers>

namespace clino {
namespace {

// The sampling is that of the Relief Visualization Toolbox, down to how its halves round.
CellRay fan_ray(int number, int directions, const Radius& radius) {
  const double angle = 2 * std::numbers::pi / directions * number;
  const double longest = std::max(radius.columns, radius.rows);
  CellRay ray{-std::sin(angle) * (radius.columns / longest),
              -std::cos(angle) * (radius.rows / longest),
              {}};
  CellRay::Offset last{0, 0};
  for (int thirds = 0; thirds <= 3 * (longest - 1); ++thirds) {
    const double far = thirds / 3.0 + 1;
    const CellRay::Offset next{static_cast<int>(std::nearbyint(ray.columns * far)),
                               static_cast<int>(std::nearbyint(ray.rows * far))};
    if (next != last) ray.samples.push_back(last = next);
  }
  return ray;
}

// As in GRASS's r.geomorphon, a cell exactly at the radius is left out.
CellRay compass_ray(CellRay::Offset step, const Radius& radius) {
  CellRay ray{static_cast<double>(step.column), static_cast<double>(step.row), {}};
  const double area = radius.columns * radius.rows;
  for (int k = 1; std::hypot(k * step.column * radius.rows, k * step.row * radius.columns) < area;
       ++k)
    ray.samples.push_back({k * step.column, k * step.row});
  return ray;
}

}  // namespace

std::vector<CellRay> cell_rays(Rays rays, const Horizon& horizon) {
  const Radius& radius = horizon.radius.value();
  std::vector<CellRay> all;
  for (int k = 0; rays == Rays::fan && k < horizon.directions; ++k)
    all.push_back(fan_ray(k, horizon.directions, radius));
  for (int k = 0; rays == Rays::compass && k < 9; ++k) {
    if (k != 4) all.push_back(compass_ray({k % 3 - 1, k / 3 - 1}, radius));
  }
  return all;
}

Footprint footprint_of_rays(Rays rays, const Horizon& horizon) {
  const Radius radius = horizon.radius.value_or(Radius());
  const auto cells = [](double semi_axis) {
    return static_cast<Index>(std::max(1.0, std::ceil(semi_axis)));
  };
  const Reach reach{cells(radius.columns), cells(radius.rows)};
  const Index longest = std::max(reach.columns, reach.rows);
  // A ray towards the sun soon climbs above all ground, but its samples cost more.
  const Index to_sun = 2 * std::min<Index>(longest, 50);
  const Index rays_in_a_usual_day = 180;
  const Index samples = rays == Rays::fan           ? horizon.directions * longest
                        : rays == Rays::compass     ? 8 * longest
                        : rays == Rays::sun_at_time ? to_sun
                                                    : rays_in_a_usual_day * to_sun;
  return {.family = Family::rays,
          .reach = reach,
          .padded_planes = rays == Rays::compass ? 1
                           : rays == Rays::fan   ? 2
                                                 : 3,
          .samples = static_cast<double>(samples),
          .ignored_parameters = horizon.time.empty() ? "" : "azimuth altitude north"};
}

int SunRay::steps(const Radius& radius) const {
  // The slack keeps the last step of a ray along an axis, whatever the rounding.
  return static_cast<int>((1 + 1e-9) / std::hypot(columns / radius.columns, rows / radius.rows));
}

}  // namespace clino
