#pragma once

#include <string>
#include <vector>

#include "clino/input.hpp"
#include "io/input/dem.hpp"

namespace clino {

// Whether the input is a set of tiles and not a single raster: several files, a folder, an @list,
// or an archive of several rasters.
bool is_tile_set(const Input& input);

// Whether the path is a folder, and not a raster that is stored as one.
bool is_folder_of_tiles(const std::string& path);

struct ListedTile {
  std::string path;
  // True if the tile was found by searching a folder or an archive, and was not named by the user.
  // Downloads keep a DEM's masks and previews in the same places, so it may not hold heights.
  bool was_searched_for = false;
};

// Returns the input's tiles in the order given, with each folder's tiles sorted by name. Warns of
// anything left out that could be a tile. Throws InputError if a folder or a list cannot be read or
// has no tiles.
// Any lists and indexes that it reads are added to `lists`.
std::vector<ListedTile> list_tiles(const Input& input, const OpenOptions& how,
                                   std::vector<InputFile>& lists);

}  // namespace clino
