#pragma once

#include <cmath>

#include "core/product.hpp"

namespace clino {

// Converts heights to fixed-point integers for the sums over a wide window. Integer sums are exact,
// so they do not depend on where they start, and can be kept as running sums.
//
// A level is a choice of scale, and real ground is all at level 0. A window that holds a larger
// height, such as an undeclared void, is summed at the first level that has room for it, where the
// resolution is coarser.
struct FixedPoint {
  static constexpr int level_bits = 4;

  int usual_bits;  // see HeightStep
  int bits;  // bits in an integer's magnitude, chosen so that no sum over the window overflows

  FixedPoint(Fit fit, Reach reach, HeightStep step) : usual_bits(step.usual_bits) {
    const auto columns = static_cast<double>(2 * reach.columns + 1);
    const auto rows = static_cast<double>(2 * reach.rows + 1);
    const double side = std::max(columns, rows);
    // At least twice the sum of the cells' weights. The factor of two is needed because heights are
    // taken relative to the centre cell's height.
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

  // A level's heights are smaller than limit(), and are rounded to multiples of resolution().
  [[nodiscard]] CLINO_PORTABLE double limit(int level) const {
    return ldexp(1.0, usual_bits + level * level_bits);
  }
  [[nodiscard]] CLINO_PORTABLE double resolution(int level) const {
    return ldexp(1.0, usual_bits + level * level_bits - bits);
  }
};

// The rank test of the least-squares fits. A fit is undetermined if, for any term, less than this
// fraction of its sum of squares is independent of the other terms.
inline constexpr double min_pivot_ratio = 1e-12;

}  // namespace clino
