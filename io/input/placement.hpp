#pragma once

#include "clino/options.hpp"
#include "core/warnings.hpp"
#include "gdal/calls.hpp"
#include "geo/cf/placement.hpp"

namespace clino {

// Where a dataset's cells lie, in the order in which GDAL gives them.
struct DatasetPlacement {
  Georeference place;
  // If not, GDAL's wins over any in `place`. That is slow to read, and so has not been yet.
  bool has_crs = false;
  bool corrected = false;  // its transform is not GDAL's
  std::string uneven;      // if there is no transform for that reason, the sentence that says so
};

// GDAL's view of it.
DatasetPlacement placement_by_gdal(GDALDatasetH dataset);

// The same unless the variable's own coordinates say otherwise.
DatasetPlacement placement_by_axes(GDALDatasetH dataset, const CfVariable& variable,
                                   const InputOptions& options);

// Axes in km or feet, of a file with no CRS, once a VRT has given it one. `crs` may be null.
DatasetPlacement in_unit_of(OGRSpatialReferenceH crs, DatasetPlacement placement);

// Whether `given` has the numbers of a variable's axes, but in another unit or order than `right`
// has them. Versions of GDAL misread axes in different ways, and a VRT keeps its maker's.
bool is_misreading(const GeoTransform& given, const GeoTransform& right, Size size,
                   double axis_metres);

// How GDAL's cells are rearranged so that rows run west to east, from the north.
struct Turn {
  bool transposed = false;
  bool upside_down = false;  // after any transposing

  [[nodiscard]] bool any() const { return transposed || upside_down; }
};

// Changes the place to that of the cells once they are turned.
Turn turn_north_up(Georeference& place);

}  // namespace clino
