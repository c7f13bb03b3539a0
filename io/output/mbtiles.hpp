#pragma once

#include <functional>

#include "core/platform/path.hpp"
#include "io/output/picture.hpp"

namespace clino {

// A function that copies a dataset to a path with the format's GDAL driver. It throws on failure.
using DriverCopy = std::function<Dataset(GDALDatasetH, const Path&)>;

// Writes a picture as MBTiles, with all its zoom levels. `spare` is a path for a temporary file.
void write_mbtiles(const VrtChain& picture, const Format& format, const DriverCopy& copy,
                   const Path& path, const Path& spare, ProgressRelay& relay);

}  // namespace clino
