#pragma once

#include "core/pipeline/task.hpp"

namespace clino {

// Of the valid heights in some cells. With none, each is infinite.
struct HeightExtremes {
  double lowest = INFINITY;
  double highest = -INFINITY;
  double least_size = INFINITY;     // the smallest absolute value
  double least_nonzero = INFINITY;  // the same, of those that are not 0
};

// Every height that a job reads passes through these, so they use the CPU's best vectors.
HeightExtremes extremes_of(View<const float> cells, float nodata);
HeightExtremes extremes_of(View<const double> cells, double nodata);

}  // namespace clino
