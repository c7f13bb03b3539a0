#pragma once

#include <span>

#include "io/grade/segments.hpp"

namespace clino {

struct FigureRules {
  Units units;
  std::vector<SlopeClass> classes;  // their ranges, of the grade's magnitude
  double sustained_m;
};

// Sums up one line. Its stations run on from each route to the next.
LineReport figures_of(const ZoneName& name, std::span<const MeasuredSegment> segments,
                      const FigureRules& rules);

}  // namespace clino
