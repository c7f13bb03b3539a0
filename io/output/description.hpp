#pragma once

#include <map>
#include <string>
#include <vector>

#include "clino/names.hpp"
#include "core/pipeline/blocks.hpp"
#include "gdal/handle.hpp"
#include "geo/georeference.hpp"
#include "io/colour.hpp"

namespace clino {

inline constexpr CellFormat byte_cells{.bytes = true, .nodata = 0, .rounding_step = 1};

// As GDAL has it.
inline std::string type_name(const CellFormat& cells) {
  return std::string(name_of(cells.type()));
}

using Metadata = std::map<std::string, std::string>;

// Every raster that clino describes has these.
inline constexpr const char* product_key = "CLINO_PRODUCT";
inline constexpr const char* version_key = "CLINO_VERSION";

struct Category {
  std::string name;
  Colour colour;
  bool is_clear = false;  // then the colour is for readers that know no transparency
};

// All that an output says about itself before its cells are known.
struct Description {
  Georeference place;
  std::string band_name;
  std::string unit;
  Metadata metadata;
  std::vector<Category> categories;  // of the values from 1 up
  Index late_bytes = 0;              // to set aside for late_metadata.hpp
};

// These two put that on a new dataset, or on its band. They return false if GDAL fails.
bool describe_dataset(GDALDatasetH dataset, const Description& description,
                      const CellFormat& cells);
bool set_colours(GDALRasterBandH band, const std::vector<Category>& categories);

}  // namespace clino
