#pragma once

#include <initializer_list>
#include <vector>

#include "core/grid.hpp"

namespace clino::testing {

// Dense cells in memory.
template <class T>
struct Raster {
  Size size;
  std::vector<T> cells;

  Raster() = default;
  explicit Raster(Size extent, T value = 0) : size(extent), cells(extent.cells(), value) {}
  Raster(Size extent, std::initializer_list<T> values) : size(extent), cells(values) {}

  T& at(Index x, Index y) { return cells[y * size.width + x]; }
  [[nodiscard]] T at(Index x, Index y) const { return cells[y * size.width + x]; }
  View<T> view() { return dense_view(cells.data(), size); }
  [[nodiscard]] View<const T> view() const { return dense_view(cells.data(), size); }
};

template <class T, class Function>
Raster<T> tabulate(Size size, Function value_at) {
  Raster<T> raster(size);
  for (Index y = 0; y < size.height; ++y) {
    for (Index x = 0; x < size.width; ++x) raster.at(x, y) = static_cast<T>(value_at(x, y));
  }
  return raster;
}

}  // namespace clino::testing
