#pragma once

// Values that files often use for voids without saying so.

#include "core/task.hpp"

namespace clino {

// Nines, and the ends of the integer types.
constexpr bool is_usual_fill(double value) {
  const double size = value < 0 ? -value : value;
  for (const double usual : {999.0, 999.9, 9999.0, 9999.9, 32766.0, 32767.0, 32768.0, 65535.0,
                             99999.0, 999999.0, 9999999.0, 0x1p31, 0x1p32}) {
    if (size > usual * (1 - 1e-7) && size < usual * (1 + 1e-7)) return true;
  }
  return size >= 1e10 && size <= height_limit;
}

// A fill is a quarter of itself away from its neighbour, at least, and so more than this.
inline constexpr float least_fill_step = 250;

// No ground is deeper, and so a whole row of such a fill needs no step to give it away.
inline constexpr float deepest_ground = 9000;

}  // namespace clino
