#pragma once

#include "clino/options.hpp"
#include "core/platform/path.hpp"
#include "gdal/handle.hpp"

namespace clino {

// Turns an Esri ASCII grid that GDAL has written of a raster's last row into one of all its rows.
// So the header and the side files are GDAL's, but the cells are formatted on all threads, with
// the fewest digits that read back exactly. GDAL's own writer takes ten times as long.
void write_all_ascii_rows(GDALDatasetH raster, const Path& grid, const std::string& output,
                          int threads, const Progress& keep_going);

}  // namespace clino
