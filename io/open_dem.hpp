#pragma once

#include "io/tiles/tile_set.hpp"

namespace clino {

// One raster, or a set of tiles as one. Both throw InputError.
Dem open_dem(const Input& input, const OpenOptions& how);
Dem open_mosaic(TileSet set, const OpenOptions& how);

}  // namespace clino
