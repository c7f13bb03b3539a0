#pragma once

// netCDF, HDF and Zarr as they are stored. GDAL's own geotransform for them is a guess, which fails
// for axes that are bare, swapped, or in another unit than the CRS.

#include "gdal/handle.hpp"
#include "geo/cf/placement.hpp"

namespace clino {

// The variable that a dataset shows, by GDAL's multidimensional API. Nothing for other formats.
std::optional<CfVariable> cf_variable_of(GDALDatasetH dataset, const std::string& name);

// Whether GDAL gives the dataset's rows in the reverse of their stored order.
bool gdal_reverses_rows(GDALDatasetH dataset);

// Of the variable of that name; none if the file cannot be read, or lacks it.
std::map<std::string, std::string> attributes_in_file(const std::string& path,
                                                      const std::string& variable);

}  // namespace clino
