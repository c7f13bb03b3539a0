#pragma once

#include <array>
#include <numbers>
#include <optional>

#include "core/pipeline/task.hpp"

namespace clino {

inline constexpr double degrees_per_radian = 180 / std::numbers::pi;

// A cell in plain float64. It is worked out from the definitions and shares no arithmetic with the
// kernels, so that it can judge them.
struct ReferenceCell {
  std::array<std::array<double, 3>, 3> rise;  // over the centre, by row and column, voids filled
  std::array<double, 4> matrix;               // of the Metric
  double east;                                // the gradient; NaN off the ground
  double north;
  HeightStep step;

  // With --over: a rise, and a gradient's rise over one cell, beside which the rounding of heights
  // to FixedPoint is as small as Float32's.
  double least_rise = 0;
  double least_gradient = 0;

  // Float32's errors are in proportion to these, not to a result in which terms have cancelled.
  [[nodiscard]] double largest_rise() const;
  [[nodiscard]] double largest_per_step() const;

  // How many times less certain the gradient's direction is than a plane's. At least 1.
  [[nodiscard]] double direction_uncertainty() const;

  // The error of a result that is a height.
  [[nodiscard]] double height_error(double result, double expected) const;
};

// The entries of a cell's Metric.
std::array<double, 4> matrix_at(const MetricView& metric, Index x, Index y);

// Nothing where the edge rule or the void rule leaves no answer.
std::optional<ReferenceCell> reference_cell(const Task& task, const MetricView& metric, Index x,
                                            Index y);

}  // namespace clino
