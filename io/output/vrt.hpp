#pragma once

#include "io/output/description.hpp"

namespace clino {

struct VrtSource {
  std::string name;  // of a file beside the VRT
  Rect area;
};

// The XML of a VRT over files that are all as `description` says. GDAL's own driver would open each
// of them; this opens none.
std::string vrt_over(const std::vector<VrtSource>& sources, Description description,
                     const CellFormat& cells, const Metadata& band_metadata);

}  // namespace clino
