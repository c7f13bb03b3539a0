#pragma once

#include <vector>

#include "core/platform/file.hpp"
#include "io/output/format.hpp"

namespace clino {

// Writes the start of a COG to `cog`: GDAL's layout notice (the "ghost area"), a directory (IFD)
// for each level, and room for each level's tile offsets and sizes. The GeoTIFF and GDAL tags are
// copied from `plain`, a skeleton of the same raster. GDAL's COG driver could do this, but would
// visit every cell on the way.
void write_cog_skeleton(File& plain, File& cog, const std::string& output,
                        const std::vector<Size>& levels, Size block,
                        const Compression& compression);

}  // namespace clino
