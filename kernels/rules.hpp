#pragma once

#include "core/pipeline/task.hpp"

namespace clino {

// The options of the 3x3 stencil, as run-time values, so that no option needs a separate kernel.
struct Rules {
  float outer_weight;   // weight of the central difference along each outer row or column
  float middle_weight;  // weight of the middle row or column; the three weights sum to 1/2
  bool estimate_beside_voids;
  Edges edges;
};

inline Rules rules_of(const Stencil& stencil) {
  const bool horn = stencil.method == Method::horn;
  return {
      .outer_weight = horn ? 0.125F : 0.0F,
      .middle_weight = horn ? 0.25F : 0.5F,
      .estimate_beside_voids = stencil.voids == Voids::estimate,
      .edges = stencil.edges,
  };
}

}  // namespace clino
