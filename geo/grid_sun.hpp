#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "core/rays.hpp"
#include "geo/georeference.hpp"
#include "geo/matrix.hpp"

namespace clino {

// The suns that a job needs: one for its shadow, and one for its day.
struct SunRequest {
  std::optional<std::chrono::sys_seconds> time;  // if unset, a shadow's sun is `light`
  std::optional<std::chrono::sys_days> date;
  Light light;
  bool from_true_north = false;  // for the azimuth of `light`

  // Set if a step along a row and down a column is the same on the ground everywhere. Its columns
  // are those two steps, in metres towards grid east and grid north.
  std::optional<Matrix> uniform_steps;
};

// Throws InputError, which names the DEM, if a real sun is wanted and `place` is not on Earth.
std::shared_ptr<const SunSource> sun_over_grid(const Georeference& place, const SunRequest& request,
                                               const std::string& name);

}  // namespace clino
