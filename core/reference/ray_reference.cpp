#include "core/reference/ray_reference.hpp"

#include <cmath>

#include "core/rays.hpp"

namespace clino {
namespace {

// The ground as seen from one cell.
class Outlook {
 public:
  Outlook(const Task& task, const MetricView& metric, Index x, Index y)
      : task_(task),
        metric_(metric),
        x_(x),
        y_(y),
        matrix_(matrix_at(metric, x, y)),
        own_(height_at(0, 0)) {}

  [[nodiscard]] bool exists() const { return !std::isnan(own_ + matrix_[0]); }

  // In the direction of up, whatever the sign of the heights' scale. NaN for a void.
  [[nodiscard]] double rise_to(Index columns, Index rows) const {
    return (height_at(columns, rows) - own_) * std::copysign(1.0, task_.step.in_metres);
  }

  [[nodiscard]] double distance_to(double columns, double rows) const {
    const auto [east, north] = on_ground(columns, rows);
    return std::hypot(east, north);
  }

  // The tangent of the cell's own slope in that direction, or NaN if it has none.
  [[nodiscard]] double own_tangent(double columns, double rows) const {
    Task usual = task_;
    usual.stencil = {};
    const std::optional<ReferenceCell> cell = reference_cell(usual, metric_, x_, y_);
    const auto [east, north] = on_ground(columns, rows);
    return !cell ? NAN
                 : (cell->east * east + cell->north * north) / std::hypot(east, north) *
                       std::copysign(1.0, task_.step.in_metres);
  }

 private:
  [[nodiscard]] double height_at(Index columns, Index rows) const {
    return std::visit(
        [&](const auto& heights) -> double {
          const Rect cell{x_ + columns, y_ + rows, 1, 1};
          if (intersection(cell, grown(whole(heights.cells.size()), heights.halo)).empty())
            return NAN;
          const auto height = heights.cells.at(cell.x, cell.y);
          return std::abs(height) <= height_limit && height != heights.nodata ? height : NAN;
        },
        task_.heights);
  }

  // The metric's inverse transpose takes cells to the ground.
  [[nodiscard]] std::pair<double, double> on_ground(double columns, double rows) const {
    const auto [a, b, c, d] = matrix_;
    return {(d * columns - c * rows) / (a * d - b * c), (a * rows - b * columns) / (a * d - b * c)};
  }

  const Task& task_;
  const MetricView& metric_;
  Index x_;
  Index y_;
  std::array<double, 4> matrix_;
  double own_;
};

// A ray with no sample has one angle, which on a compass ray is a tie whatever it is.
ReferenceCell::Angles angles_along(const CellRay& ray, Rays kind, const Outlook& outlook) {
  double highest = NAN;
  double lowest = NAN;
  for (const auto [column, row] : ray.samples) {
    const double tangent = outlook.rise_to(column, row) / outlook.distance_to(column, row);
    highest = std::fmax(highest, tangent);
    lowest = std::fmin(lowest, tangent);
  }
  if (std::isnan(highest))
    highest = lowest = kind == Rays::compass ? 0 : outlook.own_tangent(ray.columns, ray.rows);
  return {std::atan(highest), std::atan(lowest)};
}

// Adds the ray's weight to the cell if it reaches it. Returns false if that cannot be told.
bool add_sunlight(const SunRay& ray, const Radius& radius, double diameter, const Outlook& outlook,
                  ReferenceCell& cell) {
  double highest = NAN;
  double roughest = 0;  // which Float32's rounding is proportional to
  const double step = outlook.distance_to(ray.columns, ray.rows);
  for (int k = 1, steps = ray.steps(radius); k <= steps; ++k) {
    const double x = k * ray.columns;
    const double y = k * ray.rows;
    const double one = outlook.rise_to(std::lround(std::floor(x)), std::lround(std::floor(y)));
    const double other = outlook.rise_to(std::lround(std::ceil(x)), std::lround(std::ceil(y)));
    const double rise = one + (other - one) * (x - std::floor(x) + (y - std::floor(y)));
    highest = std::fmax(highest, rise / (k * step) - k * step / diameter);
    roughest = std::fmax(roughest, (std::abs(one) + std::abs(other)) / (k * step));
  }
  if (std::isnan(highest)) highest = outlook.own_tangent(ray.columns, ray.rows);
  const double slack = 1e-5 * (roughest + std::abs(highest) + ray.tangent);
  cell.surely_lit += highest < ray.tangent - slack ? ray.weight : 0;
  cell.perhaps_lit += highest <= ray.tangent + slack ? ray.weight : 0;
  return !std::isnan(highest + ray.weight);
}

template <class Describe>
void for_each_outlook(const Task& task, const MetricView& metric, const Rect& cells,
                      const UseReference& use, Describe describe) {
  for (Index y = cells.y; y < cells.bottom(); ++y) {
    for (Index x = cells.x; x < cells.right(); ++x) {
      const Outlook outlook(task, metric, x, y);
      ReferenceCell cell{};
      use(x, y, outlook.exists() && describe(outlook, cell) ? std::optional(cell) : std::nullopt);
    }
  }
}

}  // namespace

void for_each_ray_reference(const Task& task, const MetricView& metric, const UseReference& use) {
  const Product& product = *task.planes.front().product;
  const Horizon& horizon = task.stencil.horizon;
  const Rect window = whole(task.planes.front().out.size());
  if (product.follows_sun()) {
    const double diameter = 2 * metric.sun->planet_radius() / std::abs(task.step.in_metres);
    const auto of_block = [&](const Rect& cells, const std::vector<SunRay>& rays) {
      for_each_outlook(task, metric, cells.moved(-metric.left, -metric.top), use,
                       [&](const Outlook& outlook, ReferenceCell& cell) {
                         return std::ranges::all_of(rays, [&](const SunRay& ray) {
                           return add_sunlight(ray, horizon.radius.value(), diameter, outlook,
                                               cell);
                         });
                       });
    };
    return metric.sun->for_each_block(window.moved(metric.left, metric.top), product.rays,
                                      of_block);
  }
  const std::vector<CellRay> rays = cell_rays(product.rays, horizon);
  std::vector<ReferenceCell::Angles> angles(rays.size());
  for_each_outlook(task, metric, window, use, [&](const Outlook& outlook, ReferenceCell& cell) {
    std::ranges::transform(rays, angles.begin(), [&](const CellRay& ray) {
      return angles_along(ray, product.rays, outlook);
    });
    cell.rays = angles;
    return std::ranges::none_of(angles, [](const auto& one) { return std::isnan(one.highest); });
  });
}

}  // namespace clino
