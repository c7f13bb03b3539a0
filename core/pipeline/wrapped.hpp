#pragma once

// For an area that runs over the east or west edge of a raster that wraps: the cells past the edge
// get what they have at their own place.

#include <memory>

#include "core/halo.hpp"
#include "core/metric.hpp"
#include "core/totals/zones.hpp"

namespace clino {

std::unique_ptr<MetricSource> wrapped(std::unique_ptr<MetricSource> metric, const Extent& raster);
std::unique_ptr<Zones> wrapped(std::unique_ptr<Zones> zones, const Extent& raster);

}  // namespace clino
