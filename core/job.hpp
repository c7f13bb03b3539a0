#pragma once

#include "core/backend.hpp"
#include "core/checker.hpp"
#include "core/plan.hpp"
#include "core/sink.hpp"
#include "core/source.hpp"

namespace clino {

// The parts that a pipeline joins.
struct Job {
  const Plan& plan;
  Source& source;
  const Geometry& geometry;
  Stencil stencil;
  Backend& backend;
  Sink& sink;
  Checker* checker = nullptr;
};

}  // namespace clino
