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

// Opens what a user's path means: a raster, a text grid, or the one of those in an archive.
OpenedDataset open_dataset(const std::string& path, Warnings& warnings, const Progress& keep_going);

// A dataset of our own that reads from the caller's.
OpenedDataset borrow(GDALDatasetH dataset);

}  // namespace clino
