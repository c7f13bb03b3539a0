#pragma once

#include "core/grid.hpp"

namespace clino {

// One axis cut into equal pieces. The pieces restart at each multiple of the period, as blocks do
// at each file in a row of tiles.
struct AxisCuts {
  Index length = 0;  // the axis's end, which is its length if `begin` is 0
  Index piece = 1;
  Index period = 1;  // reaches past the axis's end if the pieces never restart
  Index begin = 0;
  Index origin = 0;  // where a period starts; not after `begin`

  [[nodiscard]] constexpr bool is_plain() const {
    return period >= length && begin == 0 && origin == 0;
  }
  [[nodiscard]] constexpr Index index_of(Index at) const {
    return from_origin(at) - from_origin(begin);
  }
  [[nodiscard]] constexpr Index start_of(Index index) const {
    const Index in_period = ceil_div(period, piece);
    index += from_origin(begin);
    return std::clamp(origin + index / in_period * period + index % in_period * piece, begin,
                      length);
  }
  [[nodiscard]] constexpr Index count() const { return index_of(length - 1) + 1; }

 private:
  [[nodiscard]] constexpr Index from_origin(Index at) const {
    return (at - origin) / period * ceil_div(period, piece) + (at - origin) % period / piece;
  }
};

// A raster cut into chunks.
struct Chunking {
  AxisCuts across;
  AxisCuts down;

  [[nodiscard]] constexpr Index count() const { return across.count() * down.count(); }

  // Chunks are numbered row by row.
  [[nodiscard]] constexpr Rect at(Index number) const {
    const Index column = number % across.count();
    const Index row = number / across.count();
    const Index x = across.start_of(column);
    const Index y = down.start_of(row);
    return {x, y, across.start_of(column + 1) - x, down.start_of(row + 1) - y};
  }

  // Calls visit(number) for each chunk that `area` touches.
  template <class Visit>
  void for_each_in(const Rect& area, Visit visit) const {
    const Index columns = across.count();
    const Index first = across.index_of(area.x);
    const Index last = across.index_of(area.right() - 1);
    for (Index row = down.index_of(area.y); row <= down.index_of(area.bottom() - 1); ++row) {
      for (Index column = first; column <= last; ++column) visit(row * columns + column);
    }
  }
};

}  // namespace clino
