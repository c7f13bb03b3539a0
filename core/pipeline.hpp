#pragma once

#include <vector>

#include "core/backend.hpp"
#include "core/checker.hpp"
#include "core/plan.hpp"
#include "core/sink.hpp"
#include "core/source.hpp"
#include "core/totals/totals.hpp"

namespace clino {

// A product, and where its results go.
struct Target {
  const Product* product;
  float nodata = not_a_number<float>;
  std::vector<Sink*> sinks;  // only the last may change the cells
  Totals* totals = nullptr;
  Zones* zones = nullptr;  // for the totals; any other target that has them has the first one's
};

// Gives some cells in or around a window, in rectangles that do not overlap. Both are placed in the
// larger raster, if there is one. It may be empty.
using CellsOfWindow = std::function<std::vector<Rect>(const Rect& window)>;

// The second argument asks for the cells that are split.
using SharedGroundOf = std::function<SharedGround(const Rect& window, bool with_parts)>;

// The stages that a pipeline joins.
struct Pipeline {
  const Plan& plan;
  Source& source;
  const MetricSource& metric_source;
  Stencil stencil;
  Backend& backend;
  std::vector<Target> targets;
  HeightStep step;
  Checker* checker = nullptr;

  // If the source is part of a larger raster, where it starts. Metrics and zones are the larger's.
  Index x = 0;
  Index y = 0;
  SharedGroundOf counted_elsewhere;   // by another pass, where two overlap
  bool blank_those = false;           // if no file needs their cells
  CellsOfWindow blanks;               // these may overlap
  std::vector<Condition> conditions;  // whose planes are the targets, in order
  bool only_for_zones = false;        // then the totals of the whole may lack any cell outside them
  const MetricSource* true_north = nullptr;  // for aspects, if `metric_source` is not for them
};

// Takes every window from the source through the backend to the sinks, on the plan's threads, while
// the calling thread reports progress. The first error stops them all, and is thrown from here.
void run_pipeline(const Pipeline& pipeline, const Progress& progress = {});

}  // namespace clino
