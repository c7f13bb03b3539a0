#pragma once

// Adapters for an area that runs over the east or west edge of a raster that wraps. A cell past the
// edge gets the metric and the zones of the place where it really lies in the raster.

#include <memory>

#include "core/halo.hpp"
#include "core/metric.hpp"
#include "core/totals/zones.hpp"

namespace clino {

std::unique_ptr<MetricSource> wrapped(std::unique_ptr<MetricSource> metric, const Extent& raster);
std::unique_ptr<Zones> wrapped(std::unique_ptr<Zones> zones, const Extent& raster);

}  // namespace clino
