#pragma once

#include <array>
#include <functional>
#include <vector>

#include "geo/matrix.hpp"

namespace clino {

// The parts of one cell in which another grid has heights, in the steps of SplitCell. They are
// exact if the two grids have the same axes, and otherwise right to 1/256 of the cell's side.
//
// `corners` are the cell's, row by row, in the other grid's columns and rows. `has_height` is false
// outside `within`.
std::vector<Rect> covered_parts(const std::array<MapPoint, 4>& corners, const Rect& within,
                                const std::function<bool(Index column, Index row)>& has_height);

}  // namespace clino
