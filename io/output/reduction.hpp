#pragma once

#include "io/output/description.hpp"

namespace clino {

// Each cell of `half` from the valid ones of two by two `cells`, or of fewer at an odd edge.
void reduce(View<const float> cells, View<float> half, Reduction how, float nodata);

}  // namespace clino
