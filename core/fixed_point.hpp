#pragma once

#include <cmath>

#include "core/product.hpp"

namespace clino {

// How heights become integers for the sums over a wide window. Sums of integers are exact, so they
// are the same wherever they start, and can be kept running.
//
// Real ground is all at level 0. A window that holds a larger height, such as an unmarked void, is
// summed at the first level that has room for it, where the integers' steps are coarser.
struct FixedPoint {
  static constexpr int level_bits = 4;

  int usual_bits;  // see HeightStep
  int bits;        // of an integer's size, such that no sum over the window overflows

  FixedPoint(Fit fit, Reach reach, HeightStep step) : usual_bits(step.usual_bits) {
    const auto columns = static_cast<double>(2 * reach.columns + 1);
    const auto rows = static_cast<double>(2 * reach.rows + 1);
    const double side = std::max(columns, rows);
    // Twice the sum of the cells' weights, at least, since heights are taken from the centre's.
    const double weights =
        columns * rows *
        (fit == Fit::quadratic ? side * side / 4
                               : std::max(side / 2, fit == Fit::mean ? 2.0 : 0.0));
    bits = std::min(51, 62 - std::ilogb(weights));
  }

  [[nodiscard]] CLINO_PORTABLE int level_of(double height) const {
    if (fabs(height) < limit(0)) return 0;
    return (ilogb(height) - usual_bits) / level_bits + 1;
  }

  // The heights of a level are under this, and are rounded to multiples of its resolution.
  [[nodiscard]] CLINO_PORTABLE double limit(int level) const {
    return ldexp(1.0, usual_bits + level * level_bits);
  }
  [[nodiscard]] CLINO_PORTABLE double resolution(int level) const {
    return ldexp(1.0, usual_bits + level * level_bits - bits);
  }
};

// A fit is not determined if less than this share of a term's square is its own, and not made up of
// the other terms.
inline constexpr double least_own_share = 1e-12;

}  // namespace clino
