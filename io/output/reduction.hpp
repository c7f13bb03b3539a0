#pragma once

// An overview has half as many cells each way, rounded up, and readers stretch it over the same
// ground. So along an odd side its cells are a little under two wide, and each takes a share of up
// to three, which may lie in two blocks.

#include "io/output/description.hpp"

namespace clino {

// What one block gives to the next overview.
struct Reduced {
  Rect area;  // of the overview
  // If so, `area` has a plane of means and one of weights, and overlaps its neighbours.
  bool weighted;

  [[nodiscard]] Index floats() const { return area.cells() * (weighted ? 2 : 1); }
};

// For the block at `area` of a level of that size.
Reduced reduced_part(const Rect& area, Size level, Reduction how);

// Fills the floats of that part from the block's valid cells.
void reduce(View<const float> cells, const Rect& area, Size level, const CellFormat& format,
            std::vector<float>& part);

// Adds a weighted part to an area's means and weights, which start as zeros.
void blend_in(const Reduced& part, const float* floats, Reduction how, const Rect& area,
              View<float> means, View<float> weights);

}  // namespace clino
