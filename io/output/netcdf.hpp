#pragma once

#include "clino/options.hpp"
#include "core/platform/path.hpp"
#include "gdal/handle.hpp"
#include "io/output/format.hpp"

namespace clino {

// Adds each band of `stack` but the first as a variable of a netCDF file, which must hold the first
// already. Before 3.9, GDAL's own copy of several bands would append a number to every name.
void add_netcdf_variables(const Path& file, GDALDatasetH stack, const CreationOptions& options,
                          double nodata, const std::string& failure, const Progress& keep_going);

}  // namespace clino
