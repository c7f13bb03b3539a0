#pragma once

#include <memory>
#include <string>

#include "clino/options.hpp"
#include "core/metric.hpp"
#include "gdal/calls.hpp"
#include "geo/georeference.hpp"

namespace clino {

struct Distances {
  std::unique_ptr<MetricSource> metric_source;
  Distance distance = Distance::map;
  Index wrap_columns = 0;
  std::optional<double> cell_area;  // in square metres, if all cells have the same
};

// Decides how the raster's distances are measured. `crs` is place.crs parsed, or null.
// `height_metres` is one stored step of height.
Distances measure_distances(const std::string& path, const Georeference& place,
                            OGRSpatialReferenceH crs, double height_metres,
                            const InputOptions& options, North north, Warnings& warnings);

// The most that the map's y axis is turned from true north anywhere on the raster, in degrees.
double turn_from_true_north(const Georeference& place, OGRSpatialReferenceH crs);

}  // namespace clino
