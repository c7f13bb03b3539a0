#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#ifdef __CUDACC__
#define CLINO_PORTABLE __host__ __device__
#else
#define CLINO_PORTABLE
#endif

namespace clino {

// The type of every coordinate and count. It has 64 bits because rasters exceed 2^32 cells.
using Index = std::int64_t;

// Holds any 64-bit integer, signed or not, and the difference of two.
__extension__ using Int128 = __int128;

constexpr Index ceil_div(Index value, Index step) {
  return (value + step - 1) / step;
}

constexpr Index round_up(Index value, Index step) {
  return ceil_div(value, step) * step;
}

struct Size {
  Index width = 0;
  Index height = 0;

  [[nodiscard]] constexpr Index cells() const { return width * height; }
  bool operator==(const Size&) const = default;
};

struct Rect {
  Index x = 0;
  Index y = 0;
  Index width = 0;
  Index height = 0;

  [[nodiscard]] constexpr Index right() const { return x + width; }
  [[nodiscard]] constexpr Index bottom() const { return y + height; }
  [[nodiscard]] constexpr Size size() const { return {width, height}; }
  [[nodiscard]] constexpr Index cells() const { return width * height; }
  [[nodiscard]] constexpr bool empty() const { return width <= 0 || height <= 0; }
  [[nodiscard]] constexpr Rect moved(Index dx, Index dy) const {
    return {x + dx, y + dy, width, height};
  }
  bool operator==(const Rect&) const = default;
};

constexpr Rect whole(Size size) {
  return {0, 0, size.width, size.height};
}

constexpr Rect intersection(const Rect& a, const Rect& b) {
  const Index x = std::max(a.x, b.x);
  const Index y = std::max(a.y, b.y);
  return {x, y, std::min(a.right(), b.right()) - x, std::min(a.bottom(), b.bottom()) - y};
}

constexpr bool encloses(const Rect& outer, const Rect& inner) {
  return intersection(outer, inner) == inner;
}

// Subtracts `hole` from each of the areas. The parts that are left of an area do not overlap.
inline std::vector<Rect> without(const std::vector<Rect>& areas, const Rect& hole) {
  std::vector<Rect> left;
  for (const Rect& area : areas) {
    const Rect cut = intersection(area, hole);
    if (cut.empty()) {
      left.push_back(area);
      continue;
    }
    for (const Rect& part : {Rect{area.x, area.y, area.width, cut.y - area.y},
                             {area.x, cut.y, cut.x - area.x, cut.height},
                             {cut.right(), cut.y, area.right() - cut.right(), cut.height},
                             {area.x, cut.bottom(), area.width, area.bottom() - cut.bottom()}}) {
      if (!part.empty()) left.push_back(part);
    }
  }
  return left;
}

// Returns a whole number of `unit`s each way: enough across to reach `width`, and then enough down
// to reach `cells` in all. Neither side has more units than are needed to cover the raster.
constexpr Size repeated(Size unit, Index width, Index cells, Size raster) {
  const Index across = round_up(std::min(width, raster.width), unit.width);
  return {across, round_up(std::min(ceil_div(cells, across), raster.height), unit.height)};
}

// The most pieces along one axis that `length` cells touch, wherever they start.
constexpr Index pieces_spanned(Index length, Index piece) {
  return ceil_div(length - 1, piece) + 1;
}

// A raster cut into equal pieces from its top left; those on the far edges are cut short.
struct Tiling {
  Size raster;
  Size piece;

  [[nodiscard]] constexpr Index columns() const { return ceil_div(raster.width, piece.width); }
  [[nodiscard]] constexpr Index rows() const { return ceil_div(raster.height, piece.height); }
  [[nodiscard]] constexpr Index count() const { return columns() * rows(); }
  [[nodiscard]] constexpr Rect at(Index column, Index row) const {
    return intersection({column * piece.width, row * piece.height, piece.width, piece.height},
                        whole(raster));
  }

  // Calls visit(column, row) for each piece that `area` touches, row by row.
  template <class Visit>
  void for_each_in(const Rect& area, Visit&& visit) const {
    for (Index row = area.y / piece.height; row * piece.height < area.bottom(); ++row) {
      for (Index column = area.x / piece.width; column * piece.width < area.right(); ++column) {
        visit(column, row);
      }
    }
  }
};

// A non-owning view of a rectangle of cells. The stride is in cells.
template <class T>
struct View {
  T* data = nullptr;
  Index width = 0;
  Index height = 0;
  Index stride = 0;

  [[nodiscard]] CLINO_PORTABLE T* row(Index y) const { return data + y * stride; }
  [[nodiscard]] CLINO_PORTABLE T& at(Index x, Index y) const { return row(y)[x]; }
  [[nodiscard]] Size size() const { return {width, height}; }
  [[nodiscard]] View part(const Rect& area) const {
    return {&at(area.x, area.y), area.width, area.height, stride};
  }
  [[nodiscard]] View<const T> read_only() const { return {data, width, height, stride}; }
};

template <class T>
View<T> dense_view(T* data, Size size) {
  return {data, size.width, size.height, size.width};
}

template <class From, class To>
void copy_cells(View<From> from, View<To> to) {
  for (Index y = 0; y < from.height; ++y) std::copy_n(from.row(y), from.width, to.row(y));
}

// Copies the cells where two areas of the same raster overlap. Each view holds its area's cells.
template <class From, class To>
void copy_overlap(View<From> from, const Rect& from_area, View<To> to, const Rect& to_area) {
  const Rect common = intersection(from_area, to_area);
  if (common.empty()) return;
  copy_cells(from.part(common.moved(-from_area.x, -from_area.y)),
             to.part(common.moved(-to_area.x, -to_area.y)));
}

template <class T>
void fill_cells(View<T> view, T value) {
  for (Index y = 0; y < view.height; ++y) std::fill_n(view.row(y), view.width, value);
}

}  // namespace clino
