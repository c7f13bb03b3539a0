#pragma once

#include <filesystem>
#include <functional>

#include "io/output/picture.hpp"

namespace clino {

// Has GDAL's driver copy a dataset to a path. Throws if it cannot.
using DriverCopy = std::function<Dataset(GDALDatasetH, const std::filesystem::path&)>;

// Writes a picture with all its zoom levels. `spare` is a path that it may use meanwhile.
void write_mbtiles(const Views& picture, const Format& format, const DriverCopy& copy,
                   const std::filesystem::path& path, const std::filesystem::path& spare,
                   ProgressRelay& relay);

}  // namespace clino
