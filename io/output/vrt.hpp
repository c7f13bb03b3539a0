#pragma once

#include "io/output/description.hpp"

namespace clino {

struct VrtSource {
  std::string name;  // the name of a file in the VRT's folder
  Rect area;
};

// Returns the XML of a VRT mosaic of files that all match `description`. GDAL's VRT driver would
// open every file to build it, whereas this opens none.
std::string vrt_over(const std::vector<VrtSource>& sources, Description description,
                     const CellFormat& cells, const Metadata& band_metadata);

}  // namespace clino
