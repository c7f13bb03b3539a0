#pragma once

#include <vector>

#include "core/backend.hpp"
#include "core/checker.hpp"
#include "core/ledger.hpp"
#include "core/plan.hpp"
#include "core/sink.hpp"
#include "core/source.hpp"

namespace clino {

// A product, and all that wants it.
struct Target {
  const Product* product;
  float nodata = not_a_number<float>;
  std::vector<Sink*> sinks;  // only the last may change the cells
  Ledger* ledger = nullptr;
  Zones* zones = nullptr;  // for the ledger
};

// The parts that a pipeline joins.
struct Job {
  const Plan& plan;
  Source& source;
  const Geometry& geometry;
  Stencil stencil;
  Backend& backend;
  std::vector<Target> targets;
  HeightStep step;
  Checker* checker = nullptr;

  // If the source is part of a larger raster, where it starts. Geometry and zones are the larger's.
  Index x = 0;
  Index y = 0;
  std::vector<Rect> counted_elsewhere;  // by another part, where two overlap
};

}  // namespace clino
