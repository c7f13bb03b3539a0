#pragma once

#include <string>
#include <vector>

#include "clino/options.hpp"
#include "io/gdal.hpp"

namespace clino {

struct Located {
  Dataset dataset;
  std::string gdal_path;                // what GDAL opened, which may lie inside an archive
  std::vector<std::string> text_files;  // for a text grid, whose dataset is in memory
};

// Opens what a user's path means: a raster, a text grid, or the one of those in an archive.
Located locate(const std::string& path, Warnings& warnings, const Progress& keep_going);

}  // namespace clino
