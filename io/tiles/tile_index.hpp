#pragma once

// Files that list tiles: GDAL's tile indexes, and STAC items. clino reads the list itself, so that
// the tiles are a set like any other, on any version of GDAL, and none of them is resampled.

#include <string>
#include <vector>

#include "clino/options.hpp"

namespace clino {

bool is_tile_index(const std::string& path);

struct TileIndex {
  std::vector<std::string> tiles;  // where they overlap, the last wins
  std::vector<std::string> files;  // that the list was read from
};

// Throws InputError.
TileIndex read_tile_index(const std::string& path, const Progress& keep_going);

}  // namespace clino
