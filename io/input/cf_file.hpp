#pragma once

// Reads the coordinates and attributes of netCDF, HDF and Zarr files as they are stored. GDAL's
// geotransform for these formats is a guess. It fails for axes that lack attributes, are swapped,
// or are in a different unit from the CRS.

#include "gdal/handle.hpp"
#include "geo/cf/placement.hpp"

namespace clino {

// Describes the variable behind a raster dataset, using GDAL's multidimensional API. Returns
// nullopt for other formats, or if the variable cannot be identified. `name` is for messages.
// Throws InputError if the coordinates are unreadable or the dimensions are in an unusable order.
std::optional<CfVariable> cf_variable_of(GDALDatasetH dataset, const std::string& name);

// Whether GDAL gives the dataset's rows in the reverse of their stored order.
bool gdal_reverses_rows(GDALDatasetH dataset);

// The attributes of the named variable. Empty if the file cannot be read or has no such variable.
std::map<std::string, std::string> attributes_in_file(const std::string& path,
                                                      const std::string& variable);

}  // namespace clino
