#pragma once

// What a folder of outputs needs beyond the writing of each.

#include <optional>

#include "gdal/handle.hpp"
#include "io/output/description.hpp"
#include "io/publish/output_spec.hpp"

namespace clino {

// A tile's metadata has one of these. docs/scale.md describes them.
inline constexpr const char* record_key = "CLINO_MADE_FROM";
inline constexpr const char* incomplete_key = "CLINO_INCOMPLETE";

// With its dot, for files of that driver.
std::string extension_for(const std::string& driver);

// What a tile's outputs are named after: N00E011.hgt.zip is N00E011, and 12/2138/1448.png is
// 12_2138_1448.
std::string stem_of(const std::string& path);

// The stem of each path. Where several have one stem, the folders that tell them apart go in front:
// ne/dem.tif and nw/dem.tif are ne_dem and nw_dem.
std::vector<std::string> distinct_stems_of(const std::vector<std::string>& paths);

bool is_clinos(GDALDatasetH dataset);

// The metadata of a raster and of its band together. Nothing if it is absent or cut short.
std::optional<Metadata> metadata_in(const std::string& path);

// The name of the driver that opens the raster; empty if none does.
std::string driver_at(const std::string& path);

// What --resume finds where an output tile is to go.
struct OldTile {
  struct Expected {
    bool is_listed;  // by the VRT of an earlier run
    bool has_crs;
    bool has_categories;
  };

  std::optional<Metadata> metadata;  // as metadata_in() gives it
  bool may_be_replaced = false;      // there is no file, or clino wrote it as a tile
  bool is_whole = false;             // it has all its side files
};

OldTile old_tile(const OutputSpec& spec, const OldTile::Expected& expected);

}  // namespace clino
