#pragma once

// What a folder of outputs needs beyond the writing of each.

#include <optional>

#include "gdal/handle.hpp"
#include "io/output/description.hpp"

namespace clino {

// With its dot, for files of that driver.
std::string extension_for(const std::string& driver);

// What a tile's outputs are named after: N00E011.hgt.zip is N00E011, and 12/2138/1448.png is
// 12_2138_1448.
std::string stem_of(const std::string& path);

bool is_clinos(GDALDatasetH dataset);

// The metadata of a raster and of its band together. Nothing if it is absent or cut short.
std::optional<Metadata> metadata_in(const std::string& path);

}  // namespace clino
