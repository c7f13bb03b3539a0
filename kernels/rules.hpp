#pragma once

#include <numbers>

#include "core/task.hpp"

namespace clino {

// A task's options as the numbers that the formulas use, so that none costs a kernel of its own.
struct Rules {
  float outer_weight;   // of each outer line's difference over two cells
  float middle_weight;  // with the outer two, they sum to 1/2
  float unit_per_degree;
  float out_nodata;
  bool percent;
  bool estimate_beside_voids;
  Edges edges;
};

inline Rules rules_of(const Task& task) {
  const Stencil& stencil = task.stencil;
  const bool horn = stencil.method == Method::horn;
  return {
      .outer_weight = horn ? 0.125F : 0.0F,
      .middle_weight = horn ? 0.25F : 0.5F,
      .unit_per_degree = stencil.units == Units::radians ? std::numbers::pi_v<float> / 180 : 1.0F,
      .out_nodata = task.out_nodata,
      .percent = stencil.units == Units::percent,
      .estimate_beside_voids = stencil.voids == Voids::estimate,
      .edges = stencil.edges,
  };
}

}  // namespace clino
