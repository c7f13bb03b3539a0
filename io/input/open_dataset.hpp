#pragma once

#include <string>
#include <vector>

#include "clino/options.hpp"
#include "gdal/calls.hpp"

namespace clino {

struct OpenedDataset {
  Dataset dataset;
  std::string
      gdal_path;  // what GDAL opened, perhaps in an archive; empty if it cannot be opened again
  std::vector<std::string> files;  // behind a dataset that is in memory
};

// These three go by the name alone.
bool is_archive(const std::string& path);
bool has_raster_extension(std::string name);  // one that DEMs usually have
bool is_side_file(
    const std::string& name);  // or a document or a picture that comes with a download

// Whether GDAL knows its first bytes.
bool is_raster_file(const std::string& path);

// At any depth of its folders and of archives within it, as paths for GDAL. Throws InputError if it
// cannot be listed.
std::vector<std::string> rasters_in_archive(const std::string& path, const Progress& keep_going);

// Opens what a user's path means: a raster, a text grid, or the one of those in an archive.
OpenedDataset open_dataset(const std::string& path, Warnings& warnings, const Progress& keep_going);

// A dataset of our own that reads from the caller's.
OpenedDataset borrow(GDALDatasetH dataset);

}  // namespace clino
