#pragma once

#include <filesystem>

#include "core/warnings.hpp"
#include "io/output/format.hpp"

namespace clino {

// Has the format's GDAL driver make `target` from a plain GeoTIFF, and reads it back. It may leave
// files beside the GeoTIFF. Messages name the `output`.
void copy_with_driver(const std::filesystem::path& geotiff, const Format& format,
                      const std::filesystem::path& target, const std::string& output,
                      Warnings& warnings, const Progress& keep_going);

// Throws now what copy_with_driver() would throw after the pass, if the format cannot hold such a
// raster. It tries a few cells of it in a `folder` that it makes and removes.
void rehearse_copy(const Description& description, const Format& format,
                   const std::filesystem::path& folder, const std::string& output);

}  // namespace clino
