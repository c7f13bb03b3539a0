#pragma once

#include "gdal/calls.hpp"

namespace clino {

// A CSV file or a spreadsheet with columns of coordinates, as a layer of points in memory that
// keeps every column. Columns named for longitude and latitude are in WGS 84. `opened` is what GDAL
// made of the path, and may be null. Null for any other file. Throws InputError for a bad row.
Dataset points_in_table(const std::string& path, GDALDatasetH opened);

}  // namespace clino
