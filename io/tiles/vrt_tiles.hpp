#pragma once

#include "io/tiles/tile_set.hpp"

namespace clino {

// The sources of a VRT that does no more than lay whole files side by side, as gdalbuildvrt's do.
// As tiles they are opened in parallel, decoded once, and can go to a GPU. Nothing for any other
// input, or if there is any doubt that they hold the VRT's cells.
std::optional<TileSet> tiles_of_vrt(const Input& input, const OpenOptions& how);

}  // namespace clino
