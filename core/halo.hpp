#pragma once

// The cells around an area that its results depend on, and where to find them.

#include <vector>

#include "core/grid.hpp"

namespace clino {

// How far a product looks from a cell, each way. A 3x3 stencil reaches one column and one row.
struct Reach {
  Index columns = 1;
  Index rows = 1;
};

constexpr Reach longer(Reach one, Reach other) {
  return {std::max(one.columns, other.columns), std::max(one.rows, other.rows)};
}

// How many lines of real cells lie beyond each side of an area. A count is less than the reach only
// where the raster ends.
struct Halo {
  Index left = 0;
  Index right = 0;
  Index top = 0;
  Index bottom = 0;

  bool operator==(const Halo&) const = default;
};

constexpr Halo cut_to(Reach reach, const Halo& halo) {
  return {std::min(halo.left, reach.columns), std::min(halo.right, reach.columns),
          std::min(halo.top, reach.rows), std::min(halo.bottom, reach.rows)};
}

constexpr Rect grown(const Rect& area, const Halo& by) {
  return {area.x - by.left, area.y - by.top, area.width + by.left + by.right,
          area.height + by.top + by.bottom};
}

constexpr Rect grown(const Rect& area, Reach by) {
  return grown(area, Halo{by.columns, by.columns, by.rows, by.rows});
}

// Where a raster has cells.
struct Extent {
  Size size;
  Index wrap_columns = 0;  // if not 0, the columns in 360 degrees: east joins west
  Halo beyond;  // the cells around it, if it is part of a larger raster; it then does not wrap
};

// The cells that belong at `at` are stored at `from`. The two differ only past the east or west
// edge of a raster that wraps.
struct SourceRect {
  Rect at;
  Rect from;
};

// Returns where to read the cells of an area and its halo, as rectangles that do not overlap. The
// rectangle that needs no wrapping comes first.
std::vector<SourceRect> source_rects(const Rect& area, Reach reach, const Extent& raster);

// Like source_rects(), but for the halo alone: its top, left, right and bottom in turn.
std::vector<SourceRect> halo_rects(const Rect& area, Reach reach, const Extent& raster);

Halo halo_of(const Rect& area, Reach reach, const Extent& raster);

}  // namespace clino
