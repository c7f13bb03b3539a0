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

// Returns GDAL's name for the cells' data type.
inline std::string type_name(const CellFormat& cells) {
  return std::string(name_of(cells.type()));
}

using Metadata = std::map<std::string, std::string>;

// Metadata keys that are set on every raster that clino describes.
inline constexpr const char* product_key = "CLINO_PRODUCT";
inline constexpr const char* version_key = "CLINO_VERSION";

struct Category {
  std::string name;
  Colour colour;
  bool is_clear = false;  // transparent; `colour` is then for readers without transparency
};

// An output's georeferencing and metadata, as far as they are known before its cells are computed.
struct Description {
  Georeference place;
  std::string band_name;
  std::string unit;
  Metadata metadata;
  std::vector<Category> categories;  // for cell values 1, 2, 3 and so on
  Index late_metadata_bytes = 0;     // placeholder size; see late_metadata.hpp

  // A stack's bands. Each has the metadata of its own job.
  std::vector<Description> bands;

  [[nodiscard]] int band_count() const { return std::max(1, static_cast<int>(bands.size())); }
};

// describe_dataset() applies a description to a new dataset, and set_colours() gives a band its
// colour table. Both return false if GDAL fails.
bool describe_dataset(GDALDatasetH dataset, const Description& description,
                      const CellFormat& cells);
bool set_colours(GDALRasterBandH band, const std::vector<Category>& categories);

// Returns a band's name as CF allows it for a variable: "slope@30m" becomes "slope_30m".
std::string variable_name_of(std::string band_name);

// Returns the metadata of a band, over that of its file. The prefix that netCDF gives a key, which
// is a variable's name and '#', is removed.
Metadata items_of_band(GDALDatasetH dataset, int band);

}  // namespace clino
