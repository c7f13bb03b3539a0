#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/metric.hpp"
#include "geo/matrix.hpp"

namespace clino {

// A cell's exact gradient_matrix, or nothing if it is on no ground. One thread at a time calls it.
using ExactMatrix = std::function<std::optional<Matrix>(Index column, Index row)>;

// A metric that is costly to compute, interpolated wherever that is within 0.003 degrees of slope.
// Squares fixed to the raster are halved until it is, so windows make no difference to the result.
//
// `make_exact` is called once for each thread. `cells_per_radius` is the body's radius in cells.
std::unique_ptr<MetricSource> make_lattice_metrics(std::function<ExactMatrix()> make_exact,
                                                   double cells_per_radius);

}  // namespace clino
