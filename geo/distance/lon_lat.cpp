#include "geo/distance/lon_lat.hpp"

#include <numbers>

#include "clino/errors.hpp"
#include "core/pipeline/task.hpp"
#include "core/text.hpp"
#include "geo/distance/lattice.hpp"

namespace clino {
namespace {

constexpr double pole = std::numbers::pi / 2;

double latitude_of(const LonLatGrid& grid, Index column, Index row) {
  return grid.radians_per_unit * map_point(grid.transform, static_cast<double>(column) + 0.5,
                                           static_cast<double>(row) + 0.5)
                                     .y;
}

std::optional<Matrix> matrix_at(const LonLatGrid& grid, Index column, Index row) {
  const double latitude = latitude_of(grid, column, row);
  const Matrix steps = steps_of(grid.transform) * grid.radians_per_unit;

  // A row of cells on the pole is a single point, with no gradient along it. Rounding in a file's
  // header may put that row slightly to either side of the pole.
  const double near = 0.01 * std::hypot(steps.c, steps.d);
  if (std::abs(latitude) > pole + near) return std::nullopt;
  const double east =
      std::abs(latitude) < pole - near ? 1 / grid.ellipsoid.parallel_radius(latitude) : 0;
  return Matrix{east, 0, 0, 1 / grid.ellipsoid.meridian_radius(latitude)} *
         gradient_matrix(steps, grid.height_metres);
}

class RowMetrics final : public MetricSource {
 public:
  explicit RowMetrics(const LonLatGrid& grid) : grid_(grid) {}

  [[nodiscard]] MetricField over(const Rect& window) const override {
    constexpr double off_ground = not_a_number<double>;
    MetricField field;
    field.rows.reserve(window.height);
    for (Index row = window.y; row < window.bottom(); ++row) {
      field.rows.push_back(
          as_metric(matrix_at(grid_, 0, row)
                        .value_or(Matrix{off_ground, off_ground, off_ground, off_ground})));
    }
    return field;
  }

 private:
  LonLatGrid grid_;
};

}  // namespace

Distances measure_lon_lat(const std::string& path, const LonLatGrid& grid) {
  const Matrix steps = steps_of(grid.transform) * grid.radians_per_unit;
  const auto [width, height] = grid.size;
  if (std::abs(latitude_of(grid, width / 2, height / 2)) > pole * 1.001 ||
      std::abs(steps.d) * static_cast<double>(height - 1) > 4 * pole) {
    throw InputError(
        fmt::format(
            "{} has a lat/lon CRS but lies beyond the poles; give the right one with --crs.", path),
        "crs");
  }

  Distances measure{.distance = Distance::ground};
  if (steps.c != 0) {  // latitude changes along a row
    measure.metric_source = make_lattice_metrics(
        [grid]() -> ExactMatrix {
          return [grid](Index x, Index y) { return matrix_at(grid, x, y); };
        },
        1 / steps.stretches().first);
    return measure;
  }
  measure.metric_source = std::make_unique<RowMetrics>(grid);
  const double turn = 4 * pole / std::abs(steps.a);
  if (turn >= 2 && turn < static_cast<double>(width) + 0.5 &&
      std::abs(turn - std::round(turn)) < 0.1) {
    measure.wrap_columns = std::llround(turn);
  }
  return measure;
}

}  // namespace clino
