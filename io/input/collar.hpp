#pragma once

// Detects a collar (a border of undeclared voids with the value 0) from the shape of its edge. This
// works even in a raster that also has real ground near 0.

#include "core/fills.hpp"

namespace clino {

enum class ZeroEdge {
  natural,
  straight,  // a wall along a long slanted line, as reprojection leaves round a tile
  blended,   // a high wall that resampling has spread over a cell or two
};

template <class Height>
ZeroEdge edge_of_zeros(View<const Height> cells, Height nodata, const HeightLimits& limits);

}  // namespace clino
