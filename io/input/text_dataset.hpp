#pragma once

// Opens text grids as GDAL datasets. clino parses the cells itself, because GDAL's readers turn
// junk into zeros and let rows slip out of alignment.

#include <string>

#include "io/input/open_dataset.hpp"

namespace clino {

// Reads a whole file through GDAL's virtual file system. Throws InputError.
std::string contents_of(const std::string& path, const Progress& keep_going);

// Whether clino parses this GDAL driver's format itself.
bool is_text_driver(const std::string& driver);

// Parses the file, and any .prj beside it, into a dataset in memory.
OpenedDataset open_text_grid(const std::string& path, int threads, const Progress& keep_going);

// A text grid inside a VRT can only be read by GDAL. This compares GDAL's cells with clino's own
// parse, and throws InputError if they differ.
void refuse_if_misread(GDALDatasetH by_gdal, const std::string& path, const Progress& keep_going);

}  // namespace clino
