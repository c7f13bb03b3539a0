#pragma once

// What a wide window comes down to, and the rules for it that every fit shares.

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

// In stored steps of height, with x in columns and y in rows from the centre:
//
//   plane       the coefficients of x and y
//   quadratic   those, and then the coefficients of x^2, xy and y^2
//   mean        the rise from the centre to the plane through the other cells
//   range       the highest less the lowest
//
// The first is NaN where there is no answer.
template <Fit How, class V = float>
struct Terms {
  static constexpr int count = How == Fit::quadratic ? 5 : How == Fit::plane ? 2 : 1;
  V of[count];
};

// The reach of a fitted window, whose size must be in cells by now.
constexpr Reach reach_of(const Stencil& stencil) {
  return {stencil.over->columns / 2, stencil.over->rows / 2};
}

// T

// The wide windows of a task's cells.
struct Windows {
  int columns;  // that each reaches, either way
  int rows;
  bool blank_at_edges;
  bool blank_beside_voids;
  Rect stored;  // the task's cells and their halo; the raster has no others within reach

  template <class Height>
  Windows(const Stencil& stencil, const Heights<Height>& heights)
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

  // Of one cell's window.
  [[nodiscard]] CLINO_INLINE int cells_beyond_edge(Index x, Index y) const {
    const Rect own = intersection({x - columns, y - rows, 2 * columns + 1, 2 * rows + 1}, stored);
    return cells() - static_cast<int>(own.cells());
  }

  // Whether the options leave a window that lacks so many cells without an answer.
  [[nodiscard]] CLINO_INLINE bool is_blank(Index x, Index y, int lacking) const {
    if (!blank_at_edges && !blank_beside_voids) return false;
    const int beyond = cells_beyond_edge(x, y);
    return (blank_at_edges && beyond > 0) || (blank_beside_voids && lacking > beyond);
  }
};

}  // namespace clino
