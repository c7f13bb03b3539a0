#include "core/reference/reference.hpp"

#include <cmath>

namespace clino {
namespace {

constexpr double none = not_a_number<double>;

using Line = std::array<double, 3>;
using Lines = std::array<Line, 3>;

// Returns the value at any position of a line whose real cells run from `first` to `last`, padded
// by the edge rule.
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
        return padded(stored, x + dx - 1, -halo.left, heights.cells.width + halo.right - 1, edges);
      };
      rows[dy][dx] =
          padded(in_row, y + dy - 1, -halo.top, heights.cells.height + halo.bottom - 1, edges);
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

}  // namespace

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

double ReferenceCell::largest_rise() const {
  double largest = least_rise;
  for (const Line& row : rise) {
    for (const double value : row) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

double ReferenceCell::largest_per_step() const {
  return std::max(std::hypot(matrix[0], matrix[2]), std::hypot(matrix[1], matrix[3]));
}

double ReferenceCell::direction_uncertainty() const {
  const double steepest = std::max(largest_rise(), least_gradient) * largest_per_step();
  return steepest > 0 ? std::max(1.0, steepest / std::hypot(east, north) / 2) : 1;
}

double ReferenceCell::height_error(double result, double expected) const {
  return std::abs(result - expected) / std::max(1.0, largest_rise() * std::abs(step.in_unit));
}

std::optional<ReferenceCell> reference_cell(const Task& task, const MetricView& metric, Index x,
                                            Index y) {
  const Stencil& stencil = task.stencil;
  bool on_edge = false;
  const Lines rows = std::visit(
      [&](const auto& heights) {
        const Halo& halo = heights.halo;
        on_edge = (x == 0 && halo.left == 0) || (x == heights.cells.width - 1 && halo.right == 0) ||
                  (y == 0 && halo.top == 0) || (y == heights.cells.height - 1 && halo.bottom == 0);
        return rows_around(heights, x, y, stencil.edges);
      },
      task.heights);
  if (std::isnan(rows[1][1]) || (on_edge && stencil.edges == Edges::nodata)) return std::nullopt;

  Lines columns{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      if (stencil.voids == Voids::propagate && std::isnan(rows[row][column])) return std::nullopt;
      columns[column][row] = rows[row][column];
    }
  }
  const double per_column = mean_difference(rows, stencil.method);
  const double per_row = mean_difference(columns, stencil.method);
  if (std::isnan(per_column) || std::isnan(per_row)) return std::nullopt;

  ReferenceCell cell{.matrix = matrix_at(metric, x, y), .step = task.step};
  cell.east = cell.matrix[0] * per_column + cell.matrix[1] * per_row;
  cell.north = cell.matrix[2] * per_column + cell.matrix[3] * per_row;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      cell.rise[row][column] = std::isnan(rows[row][column])
                                   ? (column - 1) * per_column + (row - 1) * per_row
                                   : rows[row][column] - rows[1][1];
    }
  }
  return cell;
}

}  // namespace clino
