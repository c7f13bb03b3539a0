#pragma once

#include "core/warnings.hpp"
#include "io/output/format.hpp"
#include "io/publish/staged_file.hpp"

namespace clino {

// Has the format's GDAL driver make the staged output from a plain GeoTIFF, and reads it back.
void copy_with_driver(const std::filesystem::path& geotiff, const Format& format,
                      const StagedFile& staged, Warnings& warnings, const Progress& keep_going);

}  // namespace clino
