#pragma once

#include "core/platform/path.hpp"
#include "io/output/description.hpp"
#include "io/output/format.hpp"

namespace clino {

// The sizes of the full raster and then of each overview.
std::vector<Size> level_sizes(Size raster, const TiffLayout& layout, Size block);

// Writes a skeleton: a TIFF with all of its tags and directories but none of its blocks. GDAL
// writes the tags, which it knows best. It cannot write the blocks, since it accepts none that is
// already compressed.
void write_skeleton(const Path& path, const std::string& output, const Description& description,
                    const CellFormat& cells, const TiffLayout& layout, Size block);

}  // namespace clino
