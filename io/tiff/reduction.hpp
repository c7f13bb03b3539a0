#pragma once

#include "core/pipeline/overview.hpp"

namespace clino {

// Fills the floats of the block's reduced_part() from its valid cells.
void reduce(View<const float> cells, const Rect& area, Size level, const CellFormat& format,
            std::vector<float>& part);

// Adds a weighted part to an area's means and weights, which start as zeros.
void blend_in(const Reduced& part, const float* floats, Reduction how, const Rect& area,
              View<float> means, View<float> weights);

}  // namespace clino
