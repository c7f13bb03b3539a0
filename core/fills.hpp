#pragma once

// Fill values, which files use for voids without declaring them as nodata, and the limits of real
// ground.

#include <cmath>

#include "core/grid.hpp"

namespace clino {

// Taken as metres, fills of at least this magnitude lie beyond every summit and nearly every
// trench.
inline constexpr float least_distant_fill = 9999;

// Whether a value is a common fill: a run of nines, an end of an integer type, or a missing value
// of GRIB or of a weather model. Any of them may have been rounded to Float32.
//
// CUDA must not inline this function, or a kernel would make all these comparisons for every cell,
// and not only for the rare cell that is large enough to be a fill.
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

// Whether a value marks voids in some files, but is an ordinary height in many more.
CLINO_PORTABLE inline bool is_possible_fill(float value) {
  return value == -1 || value == -9 || value == -88 || value == -99 || value == -99.9F ||
         value == -100 || value == -200 || value == -500 || value == -888 || value == -1000 ||
         value == 999 || value == 999.9F;
}

// Returns how close the surrounding heights must come to a fill's value for cells of that value to
// be plausible as real ground.
CLINO_PORTABLE inline double reach_of_fill(double fill) {
  return fmin(fabs(fill) / 4, 1000);
}

// The limits that real ground keeps within, in a file's stored values. The rules that use them are
// in io/input/height_check.hpp. A collar is a border of undeclared zeros around the data.
struct HeightLimits {
  bool apply = false;
  double low_ground = 0;  // a coast has non-zero heights nearer to 0 than this; a collar has none
  double least_wall = 0;  // replaces `low_ground` where the zeros are shaped like a collar
  double steepest_shore = 0;  // the most that a coast rises in five cells
  double lowest_land = 0;     // the stored range of land; a negative scale swaps its ends in metres
  double highest_land = 0;
  double steepest_step = 0;  // between neighbouring cells, unless both are in the range of land
  double largest = 0;        // no planet has a height of greater magnitude
  double known_fill = NAN;   // a fill value that has already been found in this file
  bool zeros_are_judged = false;  // the file's zeros have been examined, and are not a collar

  [[nodiscard]] CLINO_PORTABLE bool is_land(double height) const {
    return height >= lowest_land && height <= highest_land;
  }
  [[nodiscard]] CLINO_PORTABLE bool is_impossible_step(double one, double other) const {
    return fabs(one - other) > steepest_step && !(is_land(one) && is_land(other));
  }
};

}  // namespace clino
