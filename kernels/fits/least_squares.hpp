#pragma once

// Solves a window's least-squares fit from its moments. Every device runs the same operations, and
// so gets the same bits.

#include <type_traits>

#include "core/fixed_point.hpp"
#include "kernels/fits/moments.hpp"

namespace clino {

// A marker in the first term. It means that the window holds a height that is too large for the
// current level of FixedPoint, so the result must come from a coarser level.
inline constexpr float for_a_coarser_level = std::numeric_limits<float>::infinity();

// Two sets of moments describe a window: the moments of its heights, and the moments of its lacking
// cells (voids, and cells beyond the raster). The second set is all 0 in the usual case. `Count` is
// the integer type of the second set; can_count() says whether it is wide enough.
template <Fit How, class Count>
class LeastSquares {
 public:
  static constexpr int degree = How == Fit::quadratic ? 2 : 1;
  using Sum = std::uint64_t;
  using HeightMoments = Moments<degree, Sum>;
  using LackingMoments = Moments<2 * degree, Count>;

  // A lacking cell counts as 1. A valid height that is too large for the level counts as
  // `too_large`, which exceeds any sum of 1s, so the total tells the two cases apart.
  static constexpr Count too_large = Count{1} << (4 * sizeof(Count));

  static bool can_count(const FitWindows& windows) {
    return sizeof(Count) == 8 || (degree <= 1 && std::max(windows.columns, windows.rows) < 128);
  }

  explicit LeastSquares(const FitWindows& windows) : windows_(windows) {
    typename LackingMoments::Column column{};
    for (int y = -windows.rows; y <= windows.rows; ++y) column.slide_down(1, 0, windows.rows);
    for (int x = -windows.columns; x <= windows.columns; ++x)
      full_.slide_right(column, {}, windows.columns);
    const auto full = [&](int i, int j) { return static_cast<double>(full_.of(i, j)); };
    if constexpr (How != Fit::mean) {
      per_sum_.of[0] = static_cast<float>(1 / full(2, 0));
      per_sum_.of[1] = static_cast<float>(1 / full(0, 2));
    } else {
      per_sum_.of[0] = static_cast<float>(1 / (full(0, 0) - 1));
    }
    if constexpr (degree == 2) {
      const auto spread = [&](int i, int j) {
        return 3 * (full(2 * i, 2 * j) - full(i, j) * full(i, j) / full(0, 0));
      };
      per_sum_.of[2] = static_cast<float>(1 / spread(2, 0));
      per_sum_.of[3] = static_cast<float>(1 / full(2, 2));
      per_sum_.of[4] = static_cast<float>(1 / spread(0, 2));
    }
  }

  [[nodiscard]] CLINO_INLINE const FitWindows& windows() const { return windows_; }

  // Returns the terms of a window that lacks no cells. The terms are then orthogonal, so each is a
  // single sum times a constant. Only Fit::mean uses `centre`.
  [[nodiscard]] CLINO_INLINE Terms<How> solve_complete(const HeightMoments& z, Sum centre,
                                                       float resolution) const {
    Sum sums[Terms<How>::count];
    if constexpr (How != Fit::mean) {
      sums[0] = z.of(1, 0);
      sums[1] = z.of(0, 1);
    } else {
      sums[0] = z.of(0, 0) - centre * full_.of(0, 0);
    }
    if constexpr (degree == 2) {  // x^2 minus its mean, which is r (r + 1) / 3 for a reach of r
      sums[2] = 3 * z.of(2, 0) - z.of(0, 0) * (windows_.columns * (windows_.columns + 1));
      sums[3] = z.of(1, 1);
      sums[4] = 3 * z.of(0, 2) - z.of(0, 0) * (windows_.rows * (windows_.rows + 1));
    }
    Terms<How> terms{};
    CLINO_UNROLL
    for (int k = 0; k < Terms<How>::count; ++k)
      terms.of[k] = static_cast<float>(as_signed(sums[k])) * per_sum_.of[k] * resolution;
    return terms;
  }

  // Returns the terms of the window centred on (x, y), which may lack cells. The first term is NaN
  // if there is no answer, and for_a_coarser_level if a height is too large.
  [[nodiscard]] CLINO_INLINE Terms<How> solve_any(const HeightMoments& z,
                                                  const LackingMoments& lacking, Sum centre,
                                                  bool has_centre, Index x, Index y,
                                                  float resolution) const {
    const Count lack = lacking.of(0, 0);
    if (lack == 0) return solve_complete(z, centre, resolution);
    if (lack >= too_large) return {{for_a_coarser_level}};
    if (!has_centre || windows_.is_blank(x, y, static_cast<int>(lack))) return none();

    const auto cells = [&](int i, int j) { return as_signed(full_.of(i, j) - lacking.of(i, j)); };
    const auto count = [&](int i, int j) { return static_cast<double>(cells(i, j)); };
    // Heights are taken relative to the centre, so that level ground gives exactly 0.
    const auto rise = [&](int i, int j) {
      return static_cast<double>(as_signed(z.of(i, j) - centre * static_cast<Sum>(cells(i, j))));
    };
    if constexpr (How == Fit::mean) {
      return plane_at_centre(count, rise, resolution);
    } else if constexpr (How == Fit::plane) {
      return plane(count, rise, resolution);
    } else {
      return quadratic(count, rise, resolution);
    }
  }

 private:
  template <class Word>
  CLINO_INLINE static std::make_signed_t<Word> as_signed(Word word) {
    return static_cast<std::make_signed_t<Word>>(word);
  }

  CLINO_INLINE static Terms<How> none() { return {{not_a_number<float>}}; }

  // The coordinate and height sums of n cells, and n times their second moments about their
  // centroid. Collinear cells are few enough for these sums to be exact, so their determinant is
  // exactly 0.
  struct Centred {
    double n, x, y, z, xx, xy, yy, xz, yz, determinant;
  };

  template <class Cells, class Rises>
  CLINO_INLINE static Centred centred(double n, Cells count, Rises rise) {
    const double x = count(1, 0);
    const double y = count(0, 1);
    const double z = rise(0, 0);
    const double xx = n * count(2, 0) - x * x;
    const double xy = n * count(1, 1) - x * y;
    const double yy = n * count(0, 2) - y * y;
    return {
        n, x, y, z, xx, xy, yy, n * rise(1, 0) - x * z, n * rise(0, 1) - y * z, xx * yy - xy * xy};
  }

  template <class Cells, class Rises>
  CLINO_INLINE static Terms<How> plane(Cells count, Rises rise, double resolution) {
    const Centred m = centred(count(0, 0), count, rise);
    if (!(m.determinant > 0)) return none();
    const double scale = resolution / m.determinant;
    return {{static_cast<float>((m.yy * m.xz - m.xy * m.yz) * scale),
             static_cast<float>((m.xx * m.yz - m.xy * m.xz) * scale)}};
  }

  // Returns the rise from the centre cell to the plane fitted to the other cells. The centre adds 0
  // to every sum except the count, so only the count needs adjusting. If the other cells are
  // collinear, there is an answer only if the centre lies on the same line.
  template <class Cells, class Rises>
  CLINO_INLINE static Terms<How> plane_at_centre(Cells count, Rises rise, double resolution) {
    const Centred m = centred(count(0, 0) - 1, count, rise);
    double lift = 0;  // n times the plane's rise from the centre to the other cells' centroid
    if (m.determinant > 0) {
      lift =
          ((m.yy * m.xz - m.xy * m.yz) * m.x + (m.xx * m.yz - m.xy * m.xz) * m.y) / m.determinant;
    } else if (m.xx + m.yy > 0 && count(2, 0) * count(0, 2) == count(1, 1) * count(1, 1)) {
      lift = (m.xz * m.x + m.yz * m.y) / (m.xx + m.yy);
    } else {
      return none();
    }
    return {{static_cast<float>((m.z - lift) / m.n * resolution)}};
  }

  // Solves the normal equations by Gaussian elimination. The matrix is symmetric, so only its upper
  // triangle is used.
  template <class Cells, class Rises>
  CLINO_INLINE static Terms<How> quadratic(Cells count, Rises rise, double resolution) {
    constexpr int size = 6;
    constexpr int i_of[size] = {0, 1, 0, 2, 1, 0};
    constexpr int j_of[size] = {0, 0, 1, 0, 1, 2};
    double rows[size][size + 1];
    CLINO_UNROLL
    for (int a = 0; a < size; ++a) {
      CLINO_UNROLL
      for (int b = a; b < size; ++b) rows[a][b] = count(i_of[a] + i_of[b], j_of[a] + j_of[b]);
      rows[a][size] = rise(i_of[a], j_of[a]);
    }
    bool determined = true;
    CLINO_UNROLL
    for (int a = 0; a < size; ++a) {
      determined &= rows[a][a] > min_pivot_ratio * count(2 * i_of[a], 2 * j_of[a]);
      rows[a][a] = 1 / rows[a][a];
      CLINO_UNROLL
      for (int b = a + 1; b < size; ++b) {
        const double share = rows[a][b] * rows[a][a];
        CLINO_UNROLL
        for (int c = b; c <= size; ++c) rows[b][c] -= share * rows[a][c];
      }
    }
    if (!determined) return none();
    Terms<How> terms{};
    CLINO_UNROLL
    for (int a = size - 1; a > 0; --a) {
      const double coefficient = rows[a][size] * rows[a][a];
      CLINO_UNROLL
      for (int b = 1; b < a; ++b) rows[b][size] -= rows[b][a] * coefficient;
      terms.of[a - 1] = static_cast<float>(coefficient * resolution);
    }
    return terms;
  }

  FitWindows windows_;
  LackingMoments full_{};  // the moments of a window in which every cell counts as 1
  Terms<How> per_sum_{};   // the constants by which solve_complete() multiplies its sums
};

}  // namespace clino
