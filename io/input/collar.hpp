#pragma once

// Shapes by which cells of 0 show that they are voids, even in a raster that has low ground too.

#include "core/fills.hpp"

namespace clino {

enum class ZeroEdge {
  natural,
  straight,  // a wall along a long slanted line, as reprojection leaves round a tile
  blended,   // a great wall that resampling has spread over a cell or two
};

template <class Height>
ZeroEdge edge_of_zeros(View<const Height> cells, Height nodata, const HeightLimits& limits);

}  // namespace clino
