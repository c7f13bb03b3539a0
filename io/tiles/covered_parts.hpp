#pragma once

#include <array>
#include <functional>
#include <vector>

#include "geo/matrix.hpp"

namespace clino {

// Returns the parts of one cell in which another grid has heights, in units of 1/SplitCell::side of
// the cell's side. The parts are exact if the two grids have parallel axes, and otherwise accurate
// to 1/256 of the cell's side.
//
// `corners` are the cell's corners, row by row, in the other grid's columns and rows. `has_height`
// must return false outside `within`.
std::vector<Rect> covered_parts(const std::array<MapPoint, 4>& corners, const Rect& within,
                                const std::function<bool(Index column, Index row)>& has_height);

}  // namespace clino
