#pragma once

#include "clino/report.hpp"
#include "io/grade/lines.hpp"

namespace clino {

// An equal part of a route, and what the DEM says of it. Slopes are tangents.
struct MeasuredSegment {
  std::size_t line;  // its place among the lines
  const Route* route;
  double from;  // stations on the route
  double to;
  double elevation = NAN;
  double grade = NAN;
  double cross_slope = NAN;
  bool is_off_dem = false;
};

struct SegmentRules {
  double step_m;
  int threads;
  Index memory;  // the most to hold, in bytes
};

// Cuts every route into segments, in order, and measures them. Throws UsageError if they would not
// fit in memory.
std::vector<MeasuredSegment> measure_segments(const PlacedLines& lines, const Dem& dem,
                                              const SegmentRules& rules, const Progress& progress);

}  // namespace clino
