#pragma once

#include <cmath>

#include "core/pipeline/task.hpp"

namespace clino {

// The 3x3 cells around the centre e. Height is either one value or a SIMD vector of values.
template <class Height>
struct Neighbourhood {
  Height a, b, c;
  Height d, e, f;
  Height g, h, i;
};

// The indices on either side of a cell along one axis. An index that would lie beyond the raster's
// edge is mirrored back inside.
struct Neighbours {
  Index before;
  Index after;
};

CLINO_PORTABLE inline Neighbours neighbours(Index at, Index length, Index halo_before,
                                            Index halo_after) {
  const bool has_before = at > 0 || halo_before > 0;
  const bool has_after = at + 1 < length || halo_after > 0;
  const Index before = has_before ? at - 1 : at;
  const Index after = has_after ? at + 1 : at;
  return {has_before ? before : after, has_after ? after : before};
}

// Replaces a mirrored height at either end of a line of three cells by its linear extrapolation
// (the odd reflection).
template <class Height>
CLINO_PORTABLE void extrapolate(Height& before, Height middle, Height& after, Index at,
                                Neighbours around) {
  if (around.before > at) before = 2 * middle - before;
  if (around.after < at) after = 2 * middle - after;
}

// Applies the edge rule to the neighbourhood of (x, y), which has been filled by mirroring.
template <class Height>
CLINO_PORTABLE Neighbourhood<Height> by_edge_rule(Neighbourhood<Height> w,
                                                  const Heights<Height>& heights, Index x, Index y,
                                                  Edges edges) {
  const Halo& halo = heights.halo;
  const Neighbours across = neighbours(x, heights.cells.width, halo.left, halo.right);
  const Neighbours down = neighbours(y, heights.cells.height, halo.top, halo.bottom);
  if (edges == Edges::reflect ||
      (across.after - across.before == 2 && down.after - down.before == 2))
    return w;

  // Extrapolation rounds its result. Subtracting the centre first keeps the values small, so that
  // the rounding does not matter. Under Edges::nodata, subtracting NaN voids the whole
  // neighbourhood.
  const Height base = edges == Edges::extrapolate ? w.e : not_a_number<Height>;
  w = {w.a - base, w.b - base, w.c - base, w.d - base, w.e - base,
       w.f - base, w.g - base, w.h - base, w.i - base};
  extrapolate(w.a, w.b, w.c, x, across);
  extrapolate(w.d, w.e, w.f, x, across);
  extrapolate(w.g, w.h, w.i, x, across);
  extrapolate(w.a, w.d, w.g, y, down);
  extrapolate(w.b, w.e, w.h, y, down);
  extrapolate(w.c, w.f, w.i, y, down);
  return w;
}

// Returns the neighbourhood of any cell, with the edge rule applied and voids as NaN. This is the
// slow path, for the few cells that the fast loops leave out.
template <class Height>
CLINO_PORTABLE Neighbourhood<Height> neighbourhood_at(const Heights<Height>& heights, Index x,
                                                      Index y, Edges edges) {
  const Halo& halo = heights.halo;
  const Neighbours across = neighbours(x, heights.cells.width, halo.left, halo.right);
  const Neighbours down = neighbours(y, heights.cells.height, halo.top, halo.bottom);
  const auto at = [&](Index column, Index row) {
    return heights.or_nan(heights.cells.at(column, row));
  };
  return by_edge_rule<Height>(
      {at(across.before, down.before), at(x, down.before), at(across.after, down.before),
       at(across.before, y), at(x, y), at(across.after, y), at(across.before, down.after),
       at(x, down.after), at(across.after, down.after)},
      heights, x, y, edges);
}

}  // namespace clino
