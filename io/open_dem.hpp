#pragma once

#include "io/tiles/tile_set.hpp"

namespace clino {

// Open a single raster, or a set of tiles as one mosaic. Both functions throw InputError.
Dem open_dem(const Input& input, const OpenOptions& how);
Dem open_mosaic(TileSet set, const OpenOptions& how);

}  // namespace clino
