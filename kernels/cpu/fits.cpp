// Computes the products from each row's fitted Terms, for tasks with --over.

#include "core/vector_targets.hpp"
#include "kernels/cpu/fit_rows.hpp"
#include "kernels/cpu/kernels.hpp"
#include "kernels/fits/least_squares.hpp"
#include "kernels/formulas/prelude.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/fits.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clino::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

// clang-format off: each needs those above it
#include "kernels/cpu/lanes.hpp"
#include "kernels/formulas/all.hpp"
// clang-format on

using MetricRow = BasicMetric<const float*>;

template <class Kind>
void results_if(const Product& wanted, const Task& task, const FitRow& row, const MetricRow& metric,
                float nodata, Index width, float* out) {
  constexpr Fit fit = Kind::about.fit;
  if constexpr (fit != Fit::none) {
    if (wanted.name != Kind::about.name) return;
    constexpr hn::ScalableTag<float> floats;
    using V = hn::Vec<decltype(floats)>;
    const Kind product(task.stencil, task.step);
    for (Index x = 0; x < width; x += hn::MaxLanes(floats)) {
      Terms<fit, V> terms;
      for (int k = 0; k < terms.count; ++k) terms.of[k] = hn::LoadU(floats, &row.terms[k][x]);
      const BasicMetric<V> own{hn::LoadU(floats, metric.east_per_column + x),
                               hn::LoadU(floats, metric.east_per_row + x),
                               hn::LoadU(floats, metric.north_per_column + x),
                               hn::LoadU(floats, metric.north_per_row + x)};
      hn::StoreU(result_of(product, fitted_cell(terms, own), nodata), floats, out + x);
    }
  }
}

template <class... Kinds>
void results_of(const Plane& plane, const Task& task, const FitRow& row, const MetricRow& metric,
                float* out, ProductList<Kinds...> /*all*/) {
  (results_if<Kinds>(*plane.product, task, row, metric, plane.nodata, plane.out.width, out), ...);
}

void put_metric(const Metric& metric, Index x, View<float> rows) {
  rows.at(x, 0) = metric.east_per_column;
  rows.at(x, 1) = metric.east_per_row;
  rows.at(x, 2) = metric.north_per_column;
  rows.at(x, 3) = metric.north_per_row;
}

}  // namespace

// Writes one row of every plane that uses `fit`. `rows` is scratch space: four rows for the
// metric's entries and one for results. It persists between calls, so a uniform metric is filled in
// only once.
void finish_fit_row(const Task& task, Fit fit, const FitRow& row, const MetricView& metric,
                    View<float> rows) {
  if (metric.patches != nullptr) {
    for (Index x = 0; x < rows.width; ++x) put_metric(metric.in_patch(x, row.y), x, rows);
  } else if (metric.rows != nullptr || row.y == 0) {
    const Metric own = metric.of_row(row.y);
    for (Index x = 0; x < rows.width; ++x) put_metric(own, x, rows);
  }
  float* results = rows.row(4);
  for (const Plane& plane : task.planes) {
    if (plane.product->fit != fit) continue;
    results_of(plane, task, row, {rows.row(0), rows.row(1), rows.row(2), rows.row(3)}, results,
               Products());
    float* out = plane.out.row(row.y);
    if (!row.partial) std::copy_n(results, rows.width, out);
    for (Index x = 0; row.partial && x < rows.width; ++x) {
      if (row.terms[0][x] != for_a_coarser_level) out[x] = results[x];
    }
  }
}

}  // namespace clino::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clino::cpu {

HWY_EXPORT(finish_fit_row);

void compute_fits(const Task& task, const MetricView& metric) {
  const Size size = task.planes.front().out.size();
  if (size.cells() == 0) return;
  const Index stride = size.width + FitRow::spare;
  std::vector<float> rows(5 * stride);
  for (const Fit fit : fits_of(task)) {
    const UseFitRow use = [&](const FitRow& row) {
      HWY_DYNAMIC_DISPATCH(finish_fit_row)(task, fit, row, metric,
                                           {rows.data(), size.width, 5, stride});
    };
    fit == Fit::range ? range_rows(task, use) : least_squares_rows(task, fit, use);
  }
}

}  // namespace clino::cpu
#endif
