#pragma once

#include "io/input/dem.hpp"

namespace clino {

// One raster, or a set of tiles as their mosaic.
Dem open_dem(const Input& input, const OpenOptions& how);

}  // namespace clino
