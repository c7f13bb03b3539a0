#pragma once

#include <string>

#include "core/platform/path.hpp"
#include "gdal/handle.hpp"

namespace clino {

// GDAL states a Zarr store's CRS in a way of its own, which xarray does not read, and drops the
// unit. This adds both by the CF conventions, from the raster that the store was copied from.
// Throws OutputError with that sentence.
void describe_zarr_by_cf(const Path& store, GDALDatasetH original, const std::string& failure);

}  // namespace clino
