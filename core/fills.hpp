#pragma once

// The values that files use for voids without saying so, and the limits of real ground.

#include <cmath>

#include "core/grid.hpp"

namespace clino {

// The fills that lie beyond every summit and nearly every trench, when they are taken as metres.
inline constexpr float least_distant_fill = 9999;

// Nines, the ends of the integer types, and the marks of GRIB and of weather models. Any of them
// may have passed through a Float32. Inlined in a kernel, all this would be worked out for every
// cell, and not only for the rare one that is large enough.
#ifdef __CUDACC__
__noinline__
#endif
    CLINO_PORTABLE inline bool is_usual_fill(float value) {
  const float size = fabsf(value);
  return size == 999 || size == 999.9F || size == 9999 || size == 9999.9F || size == 9999.99F ||
         size == 32766 || size == 32767 || size == 32768 || size == 65535 || size == 99999 ||
         size == 99999.9F || size == 999999 || size == 9999999 || size == 99999999.0F ||
         size == 999999999.0F || size == 0x1p31F || size == 0x1p32F || size == 1e10F ||
         size == 1e15F || size == 0x1p63F || size == 0x1p64F || size == 1e20F ||
         size == 9.999e20F || size == 1e30F;
}

// Values that mark voids in some files, and are ordinary heights in many more.
CLINO_PORTABLE inline bool is_possible_fill(float value) {
  return value == -1 || value == -9 || value == -88 || value == -99 || value == -99.9F ||
         value == -100 || value == -200 || value == -500 || value == -888 || value == -1000 ||
         value == 999 || value == 999.9F;
}

// Ground that comes this close to a fill's value may be passing through it.
CLINO_PORTABLE inline double reach_of_fill(double fill) {
  return fmin(fabs(fill) / 4, 1000);
}

// What real ground keeps within, in a file's stored values. io/input/height_check.hpp has the
// rules.
struct HeightLimits {
  bool apply = false;
  double low_ground = 0;      // a coast has heights nearer to 0 than this, and a collar has none
  double least_wall = 0;      // the same, where the shape of the zeros is a collar's
  double steepest_shore = 0;  // the most that a coast rises in five cells
  double lowest_land = 0;     // these two may be the other way round in metres
  double highest_land = 0;
  double steepest_step = 0;       // between neighbours, unless both are within the range of land
  double largest = 0;             // of any planet
  double known_fill = NAN;        // one that has been found in this file already
  bool zeros_are_judged = false;  // and have been found to be no collar

  [[nodiscard]] CLINO_PORTABLE bool is_land(double height) const {
    return height >= lowest_land && height <= highest_land;
  }
  [[nodiscard]] CLINO_PORTABLE bool is_impossible_step(double one, double other) const {
    return fabs(one - other) > steepest_step && !(is_land(one) && is_land(other));
  }
};

}  // namespace clino
