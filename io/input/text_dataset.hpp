#pragma once

// Text grids as GDAL datasets. GDAL's own readers turn junk into zeros and let rows slip, so they
// are never trusted with the cells.

#include <string>

#include "io/input/open_dataset.hpp"

namespace clino {

// All the bytes of any file that GDAL can read.
std::string contents_of(const std::string& path, const Progress& keep_going);

// Whether that GDAL driver's files are ours to parse.
bool is_text_driver(const std::string& driver);

// Parses the file, and any .prj beside it, into a dataset in memory.
OpenedDataset open_text_grid(const std::string& path, const Progress& keep_going);

// Inside a VRT only GDAL can read a text grid. Throws InputError if it would do so wrongly.
void refuse_if_misread(GDALDatasetH by_gdal, const std::string& path, const Progress& keep_going);

}  // namespace clino
