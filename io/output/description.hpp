#pragma once

#include <map>
#include <string>
#include <vector>

#include "geo/georeference.hpp"
#include "io/colour.hpp"

namespace clino {

// How two by two cells become one of an overview.
enum class Reduction { none, average, average_direction, nearest };

// How an output stores its cells.
struct CellFormat {
  bool bytes = false;  // else Float32
  float nodata = -9999;
  bool nodata_tagged = true;
  float rounding_step = 0;  // a power of two, or 0
  Reduction reduction = Reduction::average;

  [[nodiscard]] Index cell_bytes() const { return bytes ? 1 : sizeof(float); }
};

inline constexpr CellFormat byte_cells{.bytes = true, .nodata = 0, .rounding_step = 1};

using Metadata = std::map<std::string, std::string>;

// Every raster that clino describes has these.
inline constexpr const char* product_key = "CLINO_PRODUCT";
inline constexpr const char* version_key = "CLINO_VERSION";

struct Category {
  std::string name;
  Colour colour;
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

}  // namespace clino
