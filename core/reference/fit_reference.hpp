#pragma once

#include <functional>

#include "core/reference/reference.hpp"

namespace clino {

using UseReference = std::function<void(Index x, Index y, const std::optional<ReferenceCell>&)>;

// The counterpart of reference_cell() for a task with --over: calls `use` for each cell. Every
// window is summed afresh in float64, by columns and then along the row, so the time grows with the
// window's side.
void for_each_fitted_reference(const Task& task, Fit fit, const MetricView& metric,
                               const UseReference& use);

}  // namespace clino
