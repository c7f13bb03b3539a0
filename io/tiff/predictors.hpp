#pragma once

// The floating-point predictor of TIFF Technical Note 3, for one row of Float32 cells. The row's
// bytes are split into four planes, the most significant first. Each byte is then replaced by its
// difference from the previous byte, continuing from one plane into the next.

#include <cstddef>

#include "core/grid.hpp"

namespace clino {

void apply_floating_point_predictor(const float* cells, Index width, std::byte* planes);

// Replaces the planes with the cells. `scratch` needs room for as many bytes.
void undo_floating_point_predictor(std::byte* row, Index width, std::byte* scratch);

}  // namespace clino
