#pragma once

// Seeded landscapes for tests and benchmarks.

#include "core/metric.hpp"
#include "tests/support/raster.hpp"

namespace clino::testing {

// Fills `out` with the part of an endless landscape whose top left cell is (x, y): mountains around
// 1500 m on 1 m cells, rough at every scale from 2 m to 4 km, like a lidar survey.
void fill_terrain(View<float> out, Index x, Index y, unsigned seed);

Raster<float> terrain(Size size, unsigned seed = 1);

// Sets discs of up to `max_radius` cells to `value` until they cover `fraction` of the raster.
void punch_voids(View<float> cells, double fraction, Index max_radius, float value, unsigned seed);

// The metric of one-arc-second cells, row by row, northward of 46 degrees.
MetricField metric_by_row(Index rows);

// A smoothly sheared metric in patches. Every `listed_every`th patch is listed (0: none).
MetricField metric_in_patches(const Rect& window, Index listed_every);

}  // namespace clino::testing
