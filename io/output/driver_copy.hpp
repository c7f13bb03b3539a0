#pragma once

#include "core/platform/path.hpp"
#include "core/warnings.hpp"
#include "io/output/format.hpp"

namespace clino {

// Converts a plain GeoTIFF to `target` with the format's GDAL driver, then reads `target` back to
// verify it. Temporary files may be left beside the GeoTIFF. Messages name `output`.
void copy_with_driver(const Path& geotiff, const Format& format, const Path& target,
                      const std::string& output, int threads, Warnings& warnings,
                      const Progress& keep_going);

// Fails early, with the error that copy_with_driver() would throw after the pass, if the format
// cannot hold such a raster. It converts a small sample raster in `folder`, which it creates and
// removes.
void rehearse_copy(const Description& description, const Format& format, const Path& folder,
                   const std::string& output);

}  // namespace clino
