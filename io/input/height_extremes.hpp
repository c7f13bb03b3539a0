#pragma once

#include "core/pipeline/task.hpp"

namespace clino {

// The extremes of the valid heights in some cells. If none is valid, every field is infinite.
struct HeightExtremes {
  double lowest = INFINITY;
  double highest = -INFINITY;
  double least_magnitude = INFINITY;  // the smallest absolute value
  double least_nonzero = INFINITY;    // the smallest absolute value other than 0
};

// Every height that a job reads passes through these functions, so they use the best SIMD
// instructions that the CPU has.
HeightExtremes extremes_of(View<const float> cells, float nodata);
HeightExtremes extremes_of(View<const double> cells, double nodata);

}  // namespace clino
