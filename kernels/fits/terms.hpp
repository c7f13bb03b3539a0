#pragma once

// The result of fitting an --over window, and the edge and void rules that every fit shares.

#include "kernels/neighbourhood.hpp"

#if defined(__CUDA_ARCH__)
#define CLINO_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define CLINO_UNROLL
#else
#define CLINO_UNROLL _Pragma("GCC unroll 16")
#endif
#define CLINO_INLINE CLINO_PORTABLE inline __attribute__((always_inline))

namespace clino {

// A fit's result, in stored height units, with x in columns and y in rows from the centre:
//
//   plane       the coefficients of x and y
//   quadratic   the coefficients of x, y, x^2, xy and y^2
//   mean        the rise from the centre to the plane through the other cells
//   range       the highest height minus the lowest
//
// The first term is NaN where there is no answer.
template <Fit How, class V = float>
struct Terms {
  static constexpr int count = How == Fit::quadratic ? 5 : How == Fit::plane ? 2 : 1;
  V of[count];
};

// Returns the reach of a fitted window. Its size must already have been resolved to cells.
constexpr Reach reach_of(const Stencil& stencil) {
  return {stencil.over->columns / 2, stencil.over->rows / 2};
}

// The shape of the --over window around each of a task's cells, and its edge and void rules.
struct FitWindows {
  int columns;  // how far a window reaches on each side of its centre
  int rows;
  bool blank_at_edges;
  bool blank_beside_voids;
  Rect stored;  // the task's cells and their halo; the raster has no others within reach

  template <class Height>
  FitWindows(const Stencil& stencil, const Heights<Height>& heights)
      : columns(static_cast<int>(reach_of(stencil).columns)),
        rows(static_cast<int>(reach_of(stencil).rows)),
        blank_at_edges(stencil.edges == Edges::nodata),
        blank_beside_voids(stencil.voids == Voids::propagate),
        stored(grown(whole(heights.cells.size()), heights.halo)) {}

  [[nodiscard]] CLINO_INLINE int cells() const { return (2 * columns + 1) * (2 * rows + 1); }
  [[nodiscard]] CLINO_INLINE bool has_column(Index x) const {
    return x >= stored.x && x < stored.right();
  }
  [[nodiscard]] CLINO_INLINE bool has_row(Index y) const {
    return y >= stored.y && y < stored.bottom();
  }

  // Returns how many cells of the window centred on (x, y) lie outside the raster.
  [[nodiscard]] CLINO_INLINE int cells_beyond_edge(Index x, Index y) const {
    const Rect own = intersection({x - columns, y - rows, 2 * columns + 1, 2 * rows + 1}, stored);
    return cells() - static_cast<int>(own.cells());
  }

  // Returns whether the edge or void rule makes (x, y) nodata. `lacking` is the number of cells in
  // its window that are voids or lie outside the raster.
  [[nodiscard]] CLINO_INLINE bool is_blank(Index x, Index y, int lacking) const {
    if (!blank_at_edges && !blank_beside_voids) return false;
    const int beyond = cells_beyond_edge(x, y);
    return (blank_at_edges && beyond > 0) || (blank_beside_voids && lacking > beyond);
  }
};

}  // namespace clino
