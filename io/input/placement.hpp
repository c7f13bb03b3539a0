#pragma once

#include "clino/options.hpp"
#include "core/warnings.hpp"
#include "gdal/calls.hpp"
#include "geo/cf/placement.hpp"

namespace clino {

// Where a dataset's cells lie, in the order in which GDAL gives them.
struct DatasetPlacement {
  Georeference place;
  // Whether `place.crs` is final. If false, GDAL's CRS takes precedence over it; that CRS is slow
  // to read, so it has not been read yet.
  bool has_crs = false;
  bool corrected = false;  // whether the transform differs from GDAL's
  std::string uneven;      // the error message, if uneven axes leave no transform
};

// The placement as GDAL reports it.
DatasetPlacement placement_by_gdal(GDALDatasetH dataset);

// The placement given by the variable's coordinates, or GDAL's placement if they give none.
DatasetPlacement placement_by_axes(GDALDatasetH dataset, const CfVariable& variable,
                                   const InputOptions& options);

// Converts a placement to the linear unit of `crs`, which may be null. This is for a file with axes
// in km or feet and no CRS, to which a VRT has given a CRS.
DatasetPlacement converted_to_crs_unit(OGRSpatialReferenceH crs, DatasetPlacement placement);

// Whether `given` looks like a misreading of a variable's axes: it has the same numbers as `right`,
// but in another unit or order. GDAL versions misread axes in different ways, and a VRT keeps the
// reading of the version that made it.
bool is_misreading(const GeoTransform& given, const GeoTransform& right, Size size,
                   double axis_metres);

// How GDAL's cells are rearranged so that rows run west to east, from the north.
struct Reorientation {
  bool transposed = false;
  bool upside_down = false;  // after any transposing

  [[nodiscard]] bool any() const { return transposed || upside_down; }
};

// Returns the transposition and flip that make the raster north-up, and updates `place` to describe
// the rearranged cells.
Reorientation turn_north_up(Georeference& place);

}  // namespace clino
