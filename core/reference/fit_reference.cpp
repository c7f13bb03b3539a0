#include "core/reference/fit_reference.hpp"

#include <cmath>

#include "core/fixed_point.hpp"

namespace clino {
namespace {

// The least-squares sums over the valid cells of a window, or of one column (for which x is 0).
template <int Degree>
struct Sample {
  template <int Size>
  using Sums = std::array<std::array<double, Size>, Size>;  // by powers of x, then of y

  double base = not_a_number<double>;  // one of the heights; rises are measured from it
  double lowest = INFINITY;
  double highest = -INFINITY;
  Sums<2 * Degree + 1> cells{};
  Sums<Degree + 1> rises{};

  void add_cell(double height, double y) {
    if (std::isnan(base)) base = height;
    lowest = std::min(lowest, height);
    highest = std::max(highest, height);
    double power = 1;
    for (int j = 0; j <= 2 * Degree; ++j, power *= y) {
      cells[0][j] += power;
      if (j <= Degree) rises[0][j] += power * (height - base);
    }
  }

  void add_column(const Sample& column, double x) {
    if (std::isnan(column.base)) return;
    lowest = std::min(lowest, column.lowest);
    highest = std::max(highest, column.highest);
    double power = 1;
    for (int i = 0; i <= 2 * Degree; ++i, power *= x) {
      for (int j = 0; i + j <= 2 * Degree; ++j) cells[i][j] += power * column.cells[0][j];
      for (int j = 0; i + j <= Degree; ++j)
        rises[i][j] += power * (column.rises[0][j] + (column.base - base) * column.cells[0][j]);
    }
  }
};

// The coefficients of 1, x, y, x^2, xy and y^2.
struct Coefficients {
  std::array<double, 6> values{};
  std::array<double, 6>
      error_bounds{};  // bounds on the change in each if heights change by up to 1
};

// Gauss-Jordan elimination, which inverts the normal equations as it solves them. Returns nullopt
// if the fit is undetermined.
template <int Degree>
std::optional<Coefficients> solved(const Sample<Degree>& sample) {
  constexpr int size = Degree == 2 ? 6 : 3;
  constexpr std::array<std::pair<int, int>, 6> powers{
      {{0, 0}, {1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}}};
  std::array<std::array<double, 2 * size + 1>, size> rows{};
  for (int a = 0; a < size; ++a) {
    const auto [i, j] = powers[a];
    for (int b = 0; b < size; ++b)
      rows[a][b] = sample.cells[i + powers[b].first][j + powers[b].second];
    rows[a][size + a] = 1;
    rows[a].back() = sample.rises[i][j];
  }
  for (int a = 0; a < size; ++a) {
    const double pivot = rows[a][a];
    if (!(pivot > min_pivot_ratio * sample.cells[2 * powers[a].first][2 * powers[a].second]))
      return std::nullopt;
    for (double& entry : rows[a]) entry /= pivot;
    for (int b = 0; b < size; ++b) {
      const double share = b == a ? 0 : rows[b][a];
      for (int c = 0; c <= 2 * size; ++c) rows[b][c] -= share * rows[a][c];
    }
  }
  Coefficients found;
  for (int a = 0; a < size; ++a) {
    found.values[a] = rows[a].back();
    found.error_bounds[a] = std::sqrt(sample.cells[0][0] * std::abs(rows[a][size + a]));
  }
  return found;
}

// Fits a plane to all cells but the centre. If those cells are collinear, fits a line instead,
// provided that it passes through the centre.
std::optional<Coefficients> solved_without_centre(Sample<1> others) {
  --others.cells[0][0];
  if (auto plane = solved(others)) return plane;
  const auto& cells = others.cells;
  if (cells[2][0] * cells[0][2] != cells[1][1] * cells[1][1]) return std::nullopt;
  // One coordinate is enough along the line. The other is replaced by a dummy term that is
  // independent of the rest.
  const auto [i, j] = cells[2][0] > 0 ? std::pair(1, 0) : std::pair(0, 1);
  Sample<1> line;
  line.cells = {
      {{cells[0][0], 0, 1}, {cells[i][j], 0, 0}, {i == 1 ? cells[2][0] : cells[0][2], 0, 0}}};
  line.rises = {{{others.rises[0][0], 0}, {others.rises[i][j], 0}}};
  return solved(line);
}

// Fills in the rises and the gradient, as fitted_cell() does. Returns false if there is no fit.
template <int Degree>
bool describe_window(const Sample<Degree>& sample, Fit fit, const FixedPoint& fixed,
                     ReferenceCell& cell) {
  const double rounding =
      sample.lowest == sample.highest
          ? 0
          : fixed.resolution(fixed.level_of(std::max(-sample.lowest, sample.highest))) / 2;
  if (fit == Fit::range) cell.rise[0][0] = sample.highest - sample.lowest;
  if constexpr (Degree == 1) {
    if (fit == Fit::mean) {
      const std::optional<Coefficients> found = solved_without_centre(sample);
      if (!found) return false;
      const double mean = found->values[0];
      cell.rise = {{{mean, mean, mean}, {mean, 0, mean}, {mean, mean, mean}}};
      cell.least_rise = 0x1p15 * rounding * found->error_bounds[0];
      return true;
    }
  }
  if constexpr (Degree > 0) {
    const std::optional<Coefficients> found = solved(sample);
    if (!found) return false;
    const auto [constant, per_column, per_row, across, twist, down] = found->values;
    const std::array<double, 6>& error_bounds = found->error_bounds;
    cell.east = cell.matrix[0] * per_column + cell.matrix[1] * per_row;
    cell.north = cell.matrix[2] * per_column + cell.matrix[3] * per_row;
    cell.rise = {{{twist, down, -twist}, {across, 0, across}, {-twist, down, twist}}};
    cell.least_rise = 0x1p15 * rounding * (error_bounds[3] + error_bounds[4] + error_bounds[5]);
    // The two rises can cancel in a sheared metric, as they can for 3x3 cells.
    cell.least_gradient = std::max({0x1p21 * rounding * std::max(error_bounds[1], error_bounds[2]),
                                    std::abs(per_column), std::abs(per_row)});
  }
  return true;
}

template <int Degree>
void for_each_window(const Task& task, Fit fit, const MetricView& metric, const UseReference& use) {
  const Stencil& stencil = task.stencil;
  const Reach reach = task.footprint().reach;
  const FixedPoint fixed(fit, reach, task.step);
  const auto [size, halo] =
      std::visit([](const auto& heights) { return std::pair(heights.cells.size(), heights.halo); },
                 task.heights);
  const Rect stored = intersection(grown(whole(size), halo), grown(whole(size), reach));
  std::vector<double> heights(stored.width);
  const auto read_row = [&](Index y) {
    std::visit(
        [&](const auto& all) {
          std::transform(&all.cells.at(stored.x, y), &all.cells.at(stored.right(), y),
                         heights.begin(), [&](auto height) {
                           const bool valid =
                               std::abs(height) <= height_limit && height != all.nodata;
                           return valid ? height : not_a_number<double>;
                         });
        },
        task.heights);
  };

  std::vector<Sample<Degree>> columns;
  for (Index y = 0; y < size.height; ++y) {
    const Rect rows = intersection(grown({0, y, size.width, 1}, reach), stored);
    columns.assign(stored.width, {});
    for (Index row = rows.y; row < rows.bottom(); ++row) {
      read_row(row);
      for (Index k = 0; k < stored.width; ++k) {
        if (!std::isnan(heights[k])) columns[k].add_cell(heights[k], static_cast<double>(row - y));
      }
    }
    read_row(y);
    for (Index x = 0; x < size.width; ++x) {
      const Rect full = grown({x, y, 1, 1}, reach);
      const Rect window = intersection(full, stored);
      Sample<Degree> sample{heights[x - stored.x]};
      for (Index column = window.x; column < window.right(); ++column)
        sample.add_column(columns[column - stored.x], static_cast<double>(column - x));
      const bool blank = std::isnan(sample.base) ||
                         (stencil.edges == Edges::nodata && window != full) ||
                         (stencil.voids == Voids::propagate &&
                          sample.cells[0][0] < static_cast<double>(window.cells()));
      ReferenceCell cell{.matrix = matrix_at(metric, x, y), .step = task.step};
      use(x, y,
          !blank && describe_window(sample, fit, fixed, cell) ? std::optional(cell) : std::nullopt);
    }
  }
}

}  // namespace

void for_each_fitted_reference(const Task& task, Fit fit, const MetricView& metric,
                               const UseReference& use) {
  if (fit == Fit::quadratic) return for_each_window<2>(task, fit, metric, use);
  if (fit != Fit::range) return for_each_window<1>(task, fit, metric, use);
  for_each_window<0>(task, fit, metric, use);
}

}  // namespace clino
