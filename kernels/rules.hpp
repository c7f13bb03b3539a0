#pragma once

#include "core/pipeline/task.hpp"

namespace clino {

// The options that shape a window, as numbers, so that none costs a kernel of its own.
struct Rules {
  float outer_weight;   // of each outer line's difference over two cells
  float middle_weight;  // with the outer two, they sum to 1/2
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
