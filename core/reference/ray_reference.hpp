#pragma once

#include "core/reference/fit_reference.hpp"

namespace clino {

// The counterpart of reference_cell() for the products of the horizon: calls `use` for each cell.
// Every sample of every ray is looked at, so it takes far longer than the kernels do.
void for_each_ray_reference(const Task& task, const MetricView& metric, const UseReference& use);

}  // namespace clino
