#pragma once

#include "io/tiles/tile_set.hpp"

namespace clino {

// Returns a VRT's sources as a tile set, if the VRT only places whole files side by side, as those
// from gdalbuildvrt do. As tiles, the files are opened in parallel, are decoded once, and can be
// decoded on a GPU. Returns nullopt for any other input, or if there is any doubt that the files
// hold the same cells as the VRT.
std::optional<TileSet> tiles_of_vrt(const Input& input, const OpenOptions& how);

}  // namespace clino
