#pragma once

// A band's metadata that is known only once its cells are, such as statistics. The skeleton holds
// an item of the right length, which is written over at the end. So no tag moves, and a COG keeps
// its layout.

#include <filesystem>

#include "clino/report.hpp"
#include "io/output/description.hpp"

namespace clino {

inline constexpr Index statistics_bytes = 400;

inline constexpr const char* room_key = "CLINO_ROOM";

// For a finished TIFF. The items need no escaping in XML.
void write_late_metadata(const std::filesystem::path& tiff, const std::string& output,
                         const Metadata& items);

// The items by which GDAL, and so QGIS, knows a band's statistics.
Metadata statistics_items(const Statistics& statistics, Index cells);

}  // namespace clino
