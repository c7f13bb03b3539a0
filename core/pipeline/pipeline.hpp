#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/pipeline/block_cache.hpp"
#include "core/pipeline/mask.hpp"
#include "core/pipeline/offload.hpp"
#include "core/pipeline/plan.hpp"
#include "core/pipeline/sink.hpp"
#include "core/reference/checker.hpp"
#include "core/totals/totals.hpp"

namespace clino {

// A product, and where its results go.
struct Target {
  const Product* product;
  float nodata = not_a_number<float>;
  std::vector<Sink*> sinks;  // only the last sink may change the cells
  Totals* totals = nullptr;
  Zones* zones = nullptr;  // for the totals; either null or the same as the first target's zones
  const Stencil* parameters = nullptr;  // null to use the pipeline's stencil
  bool is_conditional = true;           // see Plane

  // Set if a GPU may do the work of the last sink. Encoding::window is left unset here.
  std::optional<Encoding> encoding;
};

// Memory that outlasts a pass, so that the next pass need not touch fresh pages.
struct PassMemory {
  BlockCache blocks;
  BufferPool slots;
};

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

  // Where the source starts in the whole raster. Metrics, zones, masks and stored blocks are all
  // asked for in the whole raster's columns and rows.
  Index x = 0;
  Index y = 0;
  MaskSource mask;                           // if empty, every cell is written and counts
  const MetricSource* true_north = nullptr;  // set if aspects cannot use `metric_source`
  const SunSource* sun = nullptr;            // set if any product follows the sun

  bool only_for_zones = false;  // if true, windows that touch no zone may be skipped

  // Returns the stored blocks under an area, for a plan in which the GPU decodes. See StoredSource.
  std::function<std::optional<StoredLayers>(const Rect& area)> stored;
  PassMemory* memory = nullptr;  // if null, the pass allocates its own memory
};

// Takes every window from the source through the backend to the sinks, on the plan's threads, while
// the calling thread reports progress. A plan for one thread runs on the calling thread. The first
// error stops every thread, and is thrown from here.
void run_pipeline(const Pipeline& pipeline, const Progress& progress = {});

}  // namespace clino
