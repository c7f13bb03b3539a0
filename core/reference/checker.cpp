#include "core/reference/checker.hpp"

#include <cmath>
#include <tuple>

#include "core/reference/fit_reference.hpp"
#include "core/reference/ray_reference.hpp"

namespace clino {
namespace {

// Ties go to the first cell in reading order, so that the result does not depend on the threads.
void keep_worse(CheckResult& result, double difference, Index column, Index row) {
  if (difference > result.max_difference ||
      (difference == result.max_difference &&
       std::tie(row, column) < std::tie(result.row, result.column))) {
    result.max_difference = difference;
    result.column = column;
    result.row = row;
  }
}

// Returns a result's error, or NaN if the result and the reference disagree on nodata.
double error_of(const Plane& plane, float result, const std::optional<ReferenceCell>& cell,
                const Stencil& stencil) {
  constexpr double none = not_a_number<double>;
  const Product& product = *plane.product;
  const bool has_value = std::isnan(plane.nodata) ? !std::isnan(result) : result != plane.nodata;
  if (has_value && std::isnan(result)) return none;
  if (!cell || (product.needs != Needs::heights && std::isnan(cell->east + cell->north))) {
    return has_value ? none : 0;
  }
  return product.error(has_value ? result : none, *cell, stencil);
}

}  // namespace

void Checker::compare(const Rect& window, const Task& task, const MetricView& metric) {
  add({.cells = window.cells()});
  for_each_kernel_call(task, metric, [&](const Task& part, const MetricView& own) {
    compare_planes(window, part, own);
  });
}

void Checker::compare_planes(const Rect& window, const Task& task, const MetricView& metric) {
  CheckResult found;
  std::vector<std::uint8_t> is_blank(task.blanks.empty() ? 0 : window.cells());
  for (const Rect& cells : task.blanks)
    fill_cells(dense_view(is_blank.data(), window.size()).part(cells), std::uint8_t{1});
  const auto judge = [&](const Plane& plane, Index x, Index y,
                         const std::optional<ReferenceCell>& cell) {
    const double error =
        error_of(plane, plane.out.at(x, y),
                 !is_blank.empty() && is_blank[y * window.width + x] != 0 ? std::nullopt : cell,
                 task.stencil);
    if (std::isnan(error)) {
      ++found.nodata_mismatches;
    } else {
      keep_worse(found, error, window.x + x, window.y + y);
    }
  };
  if (task.footprint().family == Family::fitted_window) {
    for (const Fit fit : fits_of(task)) {
      for_each_fitted_reference(task, fit, metric, [&](Index x, Index y, const auto& cell) {
        for (const Plane& plane : task.planes) {
          if (plane.product->fit == fit) judge(plane, x, y, cell);
        }
      });
    }
  } else if (task.footprint().family == Family::rays) {
    for_each_ray_reference(task, metric, [&](Index x, Index y, const auto& cell) {
      for (const Plane& plane : task.planes) judge(plane, x, y, cell);
    });
  } else {
    for (Index y = 0; y < window.height; ++y) {
      for (Index x = 0; x < window.width; ++x) {
        const std::optional<ReferenceCell> cell = reference_cell(task, metric, x, y);
        for (const Plane& plane : task.planes) judge(plane, x, y, cell);
      }
    }
  }
  add(found);
}

std::vector<float> Checker::after_conditions(const Task& task) {
  const Size size = task.planes.front().out.size();
  std::vector<float> expected;
  for (const Plane& plane : task.planes) {
    const std::size_t first = expected.size();
    for (Index k = 0; k < size.cells(); ++k) {
      const auto [y, x] = std::div(k, size.width);
      bool passes = true;
      for (const Condition& one : task.conditions)
        passes =
            passes && one.holds(task.planes[one.plane].out.at(x, y), task.planes[one.plane].nodata);
      expected.push_back(passes || !plane.is_conditional ? plane.out.at(x, y) : plane.nodata);
    }
    for (const Rect& cells : task.blanks)
      fill_cells(dense_view(&expected[first], size).part(cells), plane.nodata);
  }
  return expected;
}

void Checker::compare(const Task& task, const std::vector<float>& expected) {
  CheckResult found;
  auto next = expected.begin();
  for (const Plane& plane : task.planes) {
    for (Index y = 0; y < plane.out.height; ++y) {
      for (const float cell : std::span(plane.out.row(y), plane.out.width)) {
        const float wanted = *next++;
        found.nodata_mismatches +=
            cell == wanted || (std::isnan(cell) && std::isnan(wanted)) ? 0 : 1;
      }
    }
  }
  add(found);
}

void Checker::add(const CheckResult& found) {
  const std::scoped_lock lock(mutex_);
  total_.cells += found.cells;
  total_.nodata_mismatches += found.nodata_mismatches;
  keep_worse(total_, found.max_difference, found.column, found.row);
}

CheckResult Checker::result() const {
  const std::scoped_lock lock(mutex_);
  return total_;
}

}  // namespace clino
