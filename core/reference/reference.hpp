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
  // Heights relative to the centre cell, by row and column, with voids filled in.
  std::array<std::array<double, 3>, 3> rise;
  std::array<double, 4> matrix;  // the entries of the Metric
  double east;                   // the gradient; NaN outside the projection's domain
  double north;
  HeightStep step;

  // With --over, heights are rounded to FixedPoint. These are the magnitudes of a rise, and of a
  // gradient's rise over one cell, at which Float32's rounding error is as large as that rounding.
  // They put a floor under the scale by which errors are judged.
  double least_rise = 0;
  double least_gradient = 0;

  // For the products of the horizon: the largest and least angle on each ray, in radians; or the
  // summed weights of the sun's rays that reach the cell, without and with those that graze.
  struct Angles {
    double highest;
    double lowest;
  };
  std::span<const Angles> rays;
  double surely_lit = 0;
  double perhaps_lit = 0;

  // Float32's errors are proportional to these magnitudes, and not to the result, in which terms
  // may have cancelled.
  [[nodiscard]] double largest_rise() const;
  [[nodiscard]] double largest_per_step() const;

  // How many times less certain the direction of the gradient is than on a plane; at least 1.
  [[nodiscard]] double direction_uncertainty() const;

  // Returns the scaled error of a result that is in the heights' unit.
  [[nodiscard]] double height_error(double result, double expected) const;
};

// The entries of a cell's Metric.
std::array<double, 4> matrix_at(const MetricView& metric, Index x, Index y);

// Returns a cell's reference, or nullopt where the edge rule or the void rule leaves no answer.
std::optional<ReferenceCell> reference_cell(const Task& task, const MetricView& metric, Index x,
                                            Index y);

}  // namespace clino
