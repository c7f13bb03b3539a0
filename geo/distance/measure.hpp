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
  std::optional<double> cell_area;  // in square metres; set only if all cells are equal in area
};

// Decides how the raster's distances are measured. `crs` is place.crs parsed, or null.
// `height_metres` is the height that a stored value of 1 represents. Throws InputError, citing
// `path`, if the georeferencing is missing or implausible, or cannot support the options.
Distances measure_distances(const std::string& path, const Georeference& place,
                            OGRSpatialReferenceH crs, double height_metres,
                            const InputOptions& options, North north, Warnings& warnings);

// Returns the largest grid convergence on the raster, in degrees: the angle between the map's y
// axis and true north. It is sampled at 5 x 5 points.
double turn_from_true_north(const Georeference& place, OGRSpatialReferenceH crs);

}  // namespace clino
