#pragma once

#include <array>
#include <chrono>

namespace clino {

// A unit vector in axes fixed to the Earth: towards 0 degrees on the equator, 90 degrees east on
// the equator, and the north pole.
using EarthVector = std::array<double, 3>;

// The direction of the sun's centre, without refraction. It follows Meeus, "Astronomical
// Algorithms", chapters 12 and 25, and is within 0.02 degrees from 1800 to 2200.
EarthVector direction_of_sun(std::chrono::sys_seconds time);

}  // namespace clino
