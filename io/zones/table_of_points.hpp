#pragma once

#include "gdal/calls.hpp"

namespace clino {

// Reads a CSV file or a spreadsheet with coordinate columns into an in-memory point layer that
// keeps every column. Columns named for longitude and latitude are taken to be in WGS 84. `opened`
// is the dataset that GDAL opened for `path`, and may be null. Returns null for any other kind of
// file. Throws InputError for a bad row.
Dataset points_in_table(const std::string& path, GDALDatasetH opened);

}  // namespace clino
