#pragma once

// The lowest and highest cells of a wide window.
//
// These cannot be kept running, as sums can. Instead a column is cut into stretches as long as a
// window, each window being the end of one stretch and the start of the next (van Herk). Along a
// row, the ranges of 1, 2, 4... columns are merged in turn.

#include "kernels/fits/terms.hpp"

namespace clino {

template <class Height>
struct alignas(2 * sizeof(Height)) Range {
  static constexpr Height endless = std::numeric_limits<Height>::infinity();

  // The lowest is negated, so that both merge alike.
  Height depth = -endless;
  Height highest = -endless;

  // A void is no part of a range, or else makes it endless.
  CLINO_INLINE static Range of(Height height, Height nodata, const Windows& windows) {
    const Height instead = windows.blank_beside_voids ? endless : -endless;
    const bool valid = is_valid(height, nodata);
    return {valid ? -height : instead, valid ? height : instead};
  }

  [[nodiscard]] CLINO_INLINE Range with(const Range& other) const {
    return {depth > other.depth ? depth : other.depth,
            highest > other.highest ? highest : other.highest};
  }

  // Of the window of the cell at (x, y).
  [[nodiscard]] CLINO_INLINE float term(bool has_centre, const Windows& windows, Index x,
                                        Index y) const {
    const bool blank = !has_centre || highest == endless || windows.is_blank(x, y, 0);
    return blank ? not_a_number<float> : static_cast<float>(highest + depth);
  }
};

}  // namespace clino
