#pragma once

#include <vector>

#include "core/platform/file.hpp"
#include "io/output/format.hpp"

namespace clino {

// Writes the head of a COG to `cog`: the notice of its layout, a directory for each level, and room
// for their block indexes. The GeoTIFF and GDAL tags are those of `plain`, a skeleton of the same
// raster. GDAL's own COG driver could do this, but would visit every cell on the way.
void write_cog_skeleton(File& plain, File& cog, const std::string& output,
                        const std::vector<Size>& levels, Size block,
                        const Compression& compression);

}  // namespace clino
