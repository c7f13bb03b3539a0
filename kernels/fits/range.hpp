#pragma once

// The lowest and highest heights in an --over window.
//
// Extremes cannot be updated incrementally as sums can, so columns use the van Herk algorithm. Each
// column is cut into stretches as long as a window, and every window is then a suffix of one
// stretch plus a prefix of the next. Along a row, ranges are merged by doubling: 1, 2, 4...
// columns.

#include "kernels/fits/terms.hpp"

namespace clino {

template <class Height>
struct alignas(2 * sizeof(Height)) Range {
  static constexpr Height endless = std::numeric_limits<Height>::infinity();

  // `depth` is the lowest height negated, so that both members merge by taking the maximum.
  Height depth = -endless;
  Height highest = -endless;

  // Returns the range of one cell. A void gives an empty range, or an infinite range if voids are
  // to blank every window that holds them.
  CLINO_INLINE static Range of(Height height, Height nodata, const FitWindows& windows) {
    const Height instead = windows.blank_beside_voids ? endless : -endless;
    const bool valid = is_valid(height, nodata);
    return {valid ? -height : instead, valid ? height : instead};
  }

  [[nodiscard]] CLINO_INLINE Range with(const Range& other) const {
    return {depth > other.depth ? depth : other.depth,
            highest > other.highest ? highest : other.highest};
  }

  // Returns highest - lowest for the window centred on (x, y), or NaN if that cell has no answer.
  [[nodiscard]] CLINO_INLINE float term(bool has_centre, const FitWindows& windows, Index x,
                                        Index y) const {
    const bool blank = !has_centre || highest == endless || windows.is_blank(x, y, 0);
    return blank ? not_a_number<float> : static_cast<float>(highest + depth);
  }
};

}  // namespace clino
