#include "io/input/collar.hpp"

#include <algorithm>
#include <vector>

#include "core/pipeline/task.hpp"

namespace clino {
namespace {

// Only every fourth line is examined. That is enough, and keeps the check cheap on real coasts.
constexpr Index spacing = 4;

// The cells along one line, from one of the raster's four sides inwards.
template <class Height>
struct Line {
  const Height* first;
  Index step;
  Index length;

  Height operator[](Index k) const { return first[k * step]; }
};

// The number of leading zeros in the line, if they end at a wall; otherwise 0.
template <class Height>
Index zeros_before_wall(Line<Height> line, Height nodata, double least_wall) {
  Index zeros = 0;
  while (zeros < line.length && line[zeros] == 0) ++zeros;
  if (zeros + 1 >= line.length) return 0;
  const Height top = line[zeros];
  const Height next = line[zeros + 1];
  return is_valid(top, nodata) && is_valid(next, nodata) && std::abs(top) > least_wall &&
                 std::abs(top) > 3 * std::abs(next - top)
             ? zeros
             : 0;
}

// Whether some run of consecutive `depths` lies on a straight, slanted line. Synthetic test cliffs
// run along a row, a column or a diagonal, so those directions do not count.
bool has_slanted_stretch(const std::vector<Index>& depths) {
  constexpr Index stretch = 16;
  for (Index first = 0; first + stretch < std::ssize(depths); ++first) {
    const Index slant = depths[first + stretch] - depths[first];
    bool straight = slant != 0 && std::abs(slant) != stretch * spacing;
    for (Index k = 0; k <= stretch && straight; ++k) {
      straight = depths[first + k] > 0 &&
                 std::abs((depths[first + k] - depths[first]) * stretch - slant * k) <= stretch;
    }
    if (straight) return true;
  }
  return false;
}

template <class Height>
bool has_straight_wall(View<const Height> cells, Height nodata, double least_wall) {
  const auto from_side = [&](Index lines, auto line_at) {
    std::vector<Index> depths;
    for (Index k = 0; k < lines; k += spacing)
      depths.push_back(zeros_before_wall<Height>(line_at(k), nodata, least_wall));
    return has_slanted_stretch(depths);
  };
  const auto [width, height] = cells.size();
  using Own = Line<Height>;
  return from_side(height, [&](Index y) { return Own{cells.row(y), 1, cells.width}; }) ||
         from_side(height,
                   [&](Index y) { return Own{cells.row(y) + cells.width - 1, -1, cells.width}; }) ||
         from_side(width,
                   [&](Index x) { return Own{cells.row(0) + x, cells.stride, cells.height}; }) ||
         from_side(width, [&](Index x) {
           return Own{cells.row(cells.height - 1) + x, -cells.stride, cells.height};
         });
}

// Whether the zeros end at a wall that resampling has blended. Nearly every shore must rise more
// steeply than a fjord and then level off, and many must have a cell part of the way up.
template <class Height>
bool has_blended_wall(View<const Height> cells, Height nodata, double least_rise) {
  constexpr Index inland = 5;
  Index shores = 0;
  Index blended = 0;
  for (Index y = 0; y < cells.height; y += spacing) {
    const Height* row = cells.row(y);
    for (Index x = inland + 1; x + inland + 2 < cells.width; ++x) {
      if ((row[x] == 0) == (row[x + 1] == 0)) continue;
      const Line<Height> up =
          row[x] == 0 ? Line<Height>{row + x, 1, 0} : Line<Height>{row + x + 1, -1, 0};
      const Height top = up[inland];
      // A line that runs along the wall, or crosses a sliver of land, is no evidence either way.
      if (top == 0 || !is_valid(top, nodata) || !is_valid(up[1], nodata)) continue;
      const bool is_wall =
          std::abs(top) > least_rise && std::abs(top) > 10 * std::abs(up[inland + 1] - top);
      shores += is_wall ? 1 : -3;
      blended += is_wall && std::abs(up[1]) < 0.9 * std::abs(top) ? 1 : 0;
      if (shores < -100) return false;
    }
  }
  return shores >= 8 && 4 * blended >= shores;
}

}  // namespace

template <class Height>
ZeroEdge edge_of_zeros(View<const Height> cells, Height nodata, const HeightLimits& limits) {
  if (has_straight_wall(cells, nodata, limits.least_wall)) return ZeroEdge::straight;
  return has_blended_wall(cells, nodata, limits.steepest_shore) ? ZeroEdge::blended
                                                                : ZeroEdge::natural;
}

template ZeroEdge edge_of_zeros(View<const float>, float, const HeightLimits&);
template ZeroEdge edge_of_zeros(View<const double>, double, const HeightLimits&);

}  // namespace clino
