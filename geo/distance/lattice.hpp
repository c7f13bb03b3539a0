#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/metric.hpp"
#include "geo/matrix.hpp"

namespace clino {

// Returns a cell's exact gradient_matrix(), or nullopt if the cell is outside the projection's
// domain. Each instance is called by one thread at a time.
using ExactMatrix = std::function<std::optional<Matrix>(Index column, Index row)>;

// Returns a MetricSource that interpolates a costly metric, with an error of at most 0.003 degrees
// of slope. Squares are subdivided as a quadtree until bilinear interpolation is that accurate. The
// squares are fixed to the raster, so the result does not depend on the windows.
//
// `make_exact` is called once for each thread. `cells_per_radius` is the body's radius in cells.
std::unique_ptr<MetricSource> make_lattice_metrics(std::function<ExactMatrix()> make_exact,
                                                   double cells_per_radius);

}  // namespace clino
