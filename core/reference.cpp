#include "core/reference.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace clino {
namespace {

constexpr double none = not_a_number<double>;
constexpr double degrees_per_radian = 180 / std::numbers::pi;

using Line = std::array<double, 3>;
using Lines = std::array<Line, 3>;

// The value at any position of a line whose real cells run from `first` to `last`.
template <class Cell>
double padded(Cell cell, Index at, Index first, Index last, Edges edges) {
  if (at >= first && at <= last) return cell(at);
  if (edges == Edges::nodata) return none;
  if (first == last) return cell(first);
  const Index edge = at < first ? first : last;
  const double mirrored = cell(2 * edge - at);
  return edges == Edges::reflect ? mirrored : 2 * cell(edge) - mirrored;
}

template <class Height>
Lines rows_around(const Heights<Height>& heights, Index x, Index y, Edges edges) {
  const Halo& halo = heights.halo;
  Lines rows{};
  for (int dy = 0; dy < 3; ++dy) {
    for (int dx = 0; dx < 3; ++dx) {
      const auto in_row = [&](Index row) {
        const auto stored = [&](Index column) {
          const Height value = heights.cells.at(column, row);
          const bool is_void =
              !std::isfinite(value) || std::abs(value) > height_limit || value == heights.nodata;
          return is_void ? none : static_cast<double>(value);
        };
        return padded(stored, x + dx - 1, halo.left ? -1 : 0,
                      heights.cells.width - (halo.right ? 0 : 1), edges);
      };
      rows[dy][dx] = padded(in_row, y + dy - 1, halo.top ? -1 : 0,
                            heights.cells.height - (halo.bottom ? 0 : 1), edges);
    }
  }
  return rows;
}

double difference(const Line& line) {
  const auto [before, middle, after] = line;
  if (!std::isnan(before) && !std::isnan(after)) return (after - before) / 2;
  return std::isnan(after) ? middle - before : after - middle;
}

double mean_difference(const Lines& lines, Method method) {
  const Line weights = method == Method::horn ? Line{1, 2, 1} : Line{0, 1, 0};
  double sum = 0;
  double total = 0;
  for (int k = 0; k < 3; ++k) {
    const double step = difference(lines[k]);
    if (std::isnan(step)) continue;
    sum += weights[k] * step;
    total += weights[k];
  }
  return total > 0 ? sum / total : none;
}

std::array<double, 4> entries(const Metric& metric) {
  return {metric.east_per_column, metric.east_per_row, metric.north_per_column,
          metric.north_per_row};
}

std::array<double, 4> matrix_at(const MetricView& metric, Index x, Index y) {
  if (metric.patches == nullptr) {
    return entries(metric.rows != nullptr ? metric.rows[y] : metric.uniform);
  }
  const Patch& patch = metric.patch_at(x, y);
  const int u = metric.patch_x(x);
  const int v = metric.patch_y(y);
  std::array<double, 4> matrix{};
  for (int k = 0; k < 4; ++k) {
    matrix[k] = patch.listed >= 0
                    ? metric.listed[patch.listed + k * patch_cells + v * patch_size + u]
                    : entries(patch.origin)[k] + entries(patch.per_x)[k] * u +
                          entries(patch.per_y)[k] * v + entries(patch.per_xy)[k] * u * v;
  }
  return matrix;
}

}  // namespace

double reference_degrees(const Task& task, const MetricView& metric, Index x, Index y) {
  const Stencil& stencil = task.stencil;
  bool on_edge = false;
  const Lines rows = std::visit(
      [&](const auto& heights) {
        const Halo& halo = heights.halo;
        on_edge = (x == 0 && !halo.left) || (x == heights.cells.width - 1 && !halo.right) ||
                  (y == 0 && !halo.top) || (y == heights.cells.height - 1 && !halo.bottom);
        return rows_around(heights, x, y, stencil.edges);
      },
      task.heights);
  if (std::isnan(rows[1][1]) || (on_edge && stencil.edges == Edges::nodata)) return none;

  Lines columns{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      if (stencil.voids == Voids::propagate && std::isnan(rows[row][column])) return none;
      columns[column][row] = rows[row][column];
    }
  }
  const double per_column = mean_difference(rows, stencil.method);
  const double per_row = mean_difference(columns, stencil.method);
  const auto matrix = matrix_at(metric, x, y);
  const double east = matrix[0] * per_column + matrix[1] * per_row;
  const double north = matrix[2] * per_column + matrix[3] * per_row;
  return std::atan(std::sqrt(east * east + north * north)) * degrees_per_radian;
}

double result_degrees(const Task& task, Index x, Index y) {
  const float value = task.out.at(x, y);
  if (value == task.out_nodata) return none;
  switch (task.stencil.units) {
    case Units::percent: return std::atan(value / 100.0) * degrees_per_radian;
    case Units::radians: return value * degrees_per_radian;
    default: return value;
  }
}

}  // namespace clino
