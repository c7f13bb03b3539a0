#pragma once

// Late metadata is band metadata that is known only after all cells are computed, such as
// statistics. The TIFF's skeleton holds a placeholder item that is long enough for it, and that is
// overwritten at the end. No tag has to move, so a COG keeps its layout.

#include "clino/report.hpp"
#include "core/platform/path.hpp"
#include "io/output/description.hpp"

namespace clino {

inline constexpr Index statistics_bytes = 400;

inline constexpr const char* placeholder_key = "CLINO_ROOM";

// Replaces a band's placeholder in a finished TIFF with `items`, which must need no XML escaping.
// Bands count from 0. Throws OutputError if they do not fit or cannot be written.
void write_late_metadata(const Path& tiff, const std::string& output, int band,
                         const Metadata& items);

// Returns the metadata items from which GDAL, and so QGIS, reads a band's statistics.
Metadata statistics_items(const Statistics& statistics, Index cells);

}  // namespace clino
