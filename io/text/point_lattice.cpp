#include "io/text/point_lattice.hpp"

#include <cmath>
#include <limits>
#include <unordered_set>

#include "core/pipeline/task.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

struct Axis {
  double first = 0;
  double step = 0;  // 0 if there is only one position
  double count = 1;

  // Printed coordinates are rounded, so they may be a little off.
  [[nodiscard]] std::optional<Index> index_of(double coordinate) const {
    const double steps = step > 0 ? (coordinate - first) / step : 0;
    if (!(std::abs(steps - std::round(steps)) <= 0.1)) return std::nullopt;
    return std::clamp<Index>(std::llround(steps), 0, static_cast<Index>(count) - 1);
  }
};

Axis find_axis(const std::vector<Point>& points, double Point::* coordinate) {
  std::unordered_set<double> distinct;
  for (const Point& point : points) distinct.insert(point.*coordinate);
  std::vector<double> sorted(distinct.begin(), distinct.end());
  std::sort(sorted.begin(), sorted.end());

  const double noise = 1e-11 * std::max(std::abs(sorted.front()), std::abs(sorted.back()));
  std::vector<double> gaps;
  for (std::size_t k = 1; k < sorted.size(); ++k) {
    if (const double gap = sorted[k] - sorted[k - 1]; gap > noise) gaps.push_back(gap);
  }
  if (gaps.empty()) return {sorted.front(), 0, 1};

  // Use the median gap, not the smallest, so that one stray point is an error and does not produce
  // a finer grid.
  std::sort(gaps.begin(), gaps.end());
  const double usual = gaps[(gaps.size() - 1) / 2];
  double single_steps = 0;
  double their_length = 0;
  for (const double gap : gaps) {
    if (std::abs(gap / usual - 1) >= 0.25) continue;
    ++single_steps;
    their_length += gap;
  }
  const double length = sorted.back() - sorted.front();
  const double steps = std::round(length / (their_length / single_steps));
  return {sorted.front(), length / steps, steps + 1};
}

}  // namespace

TextGrid grid_of_points(const std::vector<Point>& points, const Lines& file,
                        const CellStore& store) {
  if (std::all_of(points.begin(), points.end(),
                  [](const Point& point) { return std::isnan(point.z); })) {
    file.fail_file("has no point with a height");
  }
  const Axis across = find_axis(points, &Point::x);
  const Axis up = find_axis(points, &Point::y);

  // Too many cells per point means that the points are scattered. The limit also keeps memory in
  // proportion to the file's size.
  const double most_cells = 256.0 * static_cast<double>(points.size());
  if (!(across.count * up.count <= most_cells) ||
      std::max(across.count, up.count) > std::numeric_limits<int>::max()) {
    file.fail_file("has scattered points, not a grid; interpolate them first, as with gdal_grid");
  }

  TextGrid grid;
  grid.size = {static_cast<Index>(across.count), static_cast<Index>(up.count)};
  grid.cells = store(grid.size);
  std::ranges::fill(grid.cells, not_a_number<double>);
  for (const Point& point : points) {
    const auto column = across.index_of(point.x);
    const auto row = up.index_of(point.y);
    if (!column || !row) {
      file.fail_at(point.line,
                   "the point is off the grid of the others; scattered points need interpolating "
                   "first, as with gdal_grid");
    }
    double& cell = grid.cells[(grid.size.height - 1 - *row) * grid.size.width + *column];
    if (std::isnan(point.z)) continue;
    if (!std::isnan(cell) && cell != point.z) {
      file.fail_at(point.line, fmt::format("an earlier line gives this point the height {}", cell));
    }
    cell = point.z;
  }

  const double width = across.step > 0 ? across.step : up.step;
  const double height = up.step > 0 ? up.step : across.step;
  if (width > 0) {
    grid.transform = {
        across.first - width / 2, width, 0, up.first + (up.count - 0.5) * height, 0, -height};
  }
  return grid;
}

}  // namespace clino
