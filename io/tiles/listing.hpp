#pragma once

#include <string>
#include <vector>

#include "clino/input.hpp"
#include "io/input/dem.hpp"

namespace clino {

// Whether it is several files, or a folder, a list or an archive of them, and not one raster.
bool is_tile_set(const Input& input);

struct ListedTile {
  std::string path;
  // It lies in a subfolder or an archive. Downloads keep masks and previews of a DEM there too.
  bool was_searched_for = false;
};

// In the order given; a folder's, by name. Warns of whatever it leaves out that could be a tile.
std::vector<ListedTile> list_tiles(const Input& input, const OpenOptions& how);

}  // namespace clino
