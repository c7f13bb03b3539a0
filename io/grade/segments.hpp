#pragma once

#include <span>

#include "clino/report.hpp"
#include "io/grade/lines.hpp"

namespace clino {

// A step along a route, or a stretch of it that is away from the DEM, and what the DEM says of it.
// Slopes are tangents.
struct MeasuredSegment {
  std::size_t line;  // its place among the lines
  const Route* route;
  double from;  // stations on the route
  double to;
  double elevation = NAN;
  double grade = NAN;
  double cross_slope = NAN;
  bool is_off_dem = false;

  // The rises in metres over equal parts of the segment, for the sustained grade. There are enough
  // of them that a long step does not hide a steep stretch.
  std::span<float> rises;
};

struct LineSurvey {
  std::vector<MeasuredSegment> segments;
  std::vector<float> rises;  // what the segments' rises refer to
};

struct SegmentRules {
  double step_m;
  double finest_m;  // the longest that the parts of a segment should be
  int threads;
  Index memory;  // the most to hold, in bytes
};

// Cuts every route into segments, in order, and measures them. Throws UsageError if they would not
// fit in memory.
LineSurvey measure_segments(const PlacedLines& lines, const Dem& dem, const SegmentRules& rules,
                            const Progress& progress);

}  // namespace clino
