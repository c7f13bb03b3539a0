#pragma once

// What a folder of outputs needs beyond the writing of each.

#include <optional>

#include "gdal/handle.hpp"
#include "io/output/description.hpp"

namespace clino {

// With its dot, for files of that driver.
std::string extension_for(const std::string& driver);

// What a tile's outputs are named after: N00E011.hgt.zip is N00E011.
std::string stem_of(const std::string& path);

bool is_clinos(GDALDatasetH dataset);

// Whether the raster at that path has this horizontal CRS.
bool has_crs(const std::string& path, const std::string& wkt);

// The metadata of a raster and of its band together. Nothing if it is absent or cut short.
std::optional<Metadata> metadata_in(const std::string& path);

}  // namespace clino
