#pragma once

#include <functional>

#include "core/reference/reference.hpp"

namespace clino {

using UseReference = std::function<void(Index x, Index y, const std::optional<ReferenceCell>&)>;

// As reference_cell(), for each cell of a task with --over. It sums every window afresh in float64,
// by columns and then along the row, so its time grows with the window's side.
void for_each_fitted_reference(const Task& task, Fit fit, const MetricView& metric,
                               const UseReference& use);

}  // namespace clino
