#pragma once

// Helpers for a folder of output tiles: naming the files, and inspecting those that already exist.

#include <optional>

#include "gdal/handle.hpp"
#include "io/output/description.hpp"
#include "io/publish/output_spec.hpp"

namespace clino {

// Every output tile's metadata has one of these two keys. docs/scale.md describes them.
inline constexpr const char* record_key = "CLINO_MADE_FROM";
inline constexpr const char* incomplete_key = "CLINO_INCOMPLETE";

// Returns the file extension for a GDAL driver, including the dot.
std::string extension_for(const std::string& driver);

// Returns the stem that a tile's outputs are named after: N00E011.hgt.zip gives N00E011, and
// 12/2138/1448.png gives 12_2138_1448.
std::string stem_of(const std::string& path);

// Returns the stem of each path. Where several paths share a stem, the folders that distinguish
// them are prefixed: ne/dem.tif and nw/dem.tif give ne_dem and nw_dem.
std::vector<std::string> distinct_stems_of(const std::vector<std::string>& paths);

// Whether the dataset's metadata marks it as an output of clino's.
bool written_by_clino(GDALDatasetH dataset);

// Returns the metadata of a raster merged with that of its first band. Returns nullopt if the file
// is absent, does not open or is truncated.
std::optional<Metadata> metadata_in(const std::string& path);

// The name of the driver that opens the raster; empty if none does.
std::string driver_at(const std::string& path);

// What --resume finds where an output tile is to go.
struct OldTile {
  struct Expected {
    bool is_listed;  // an earlier run's VRT lists the tile
    bool has_crs;
    bool has_categories;
  };

  std::optional<Metadata> metadata;  // as metadata_in() gives it
  bool may_be_replaced = false;      // there is no file, or clino wrote it as a tile
  bool is_whole = false;             // it has all its side files
};

// Inspects whatever is at spec.path.
OldTile old_tile(const OutputSpec& spec, const OldTile::Expected& expected);

}  // namespace clino
