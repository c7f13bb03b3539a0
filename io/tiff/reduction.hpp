#pragma once

#include "core/pipeline/overview.hpp"

namespace clino {

// Downsamples the block at `area` of a level of size `level`, ignoring nodata. `part` receives the
// block's contribution to the next overview, laid out as reduced_part() describes.
void reduce(View<const float> cells, const Rect& area, Size level, const CellFormat& format,
            std::vector<float>& part);

// Merges one block's weighted contribution (`part`, whose values are in `floats`) into the running
// means and weights of the overview's `area`. The weights must start at zero.
void blend_in(const Reduced& part, const float* floats, Reduction how, const Rect& area,
              View<float> means, View<float> weights);

}  // namespace clino
