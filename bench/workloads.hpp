#pragma once

#include <array>

#include "core/task.hpp"
#include "tests/support/terrain.hpp"

namespace clino::bench {

inline constexpr float nodata = -9999;

enum class Spacing { uniform, by_row, in_patches };

// Void handling is on in all of them.
struct Workload {
  const char* name;
  Spacing spacing = Spacing::uniform;
  Index void_radius = 0;  // if not 0, discs up to this radius cover 5% of the raster
  Index narrower_by = 0;

  [[nodiscard]] testing::Raster<float> heights(Index side) const {
    testing::Raster<float> dem = testing::terrain({side - narrower_by, side});
    if (void_radius > 0) testing::punch_voids(dem.view(), 0.05, void_radius, nodata, 1);
    return dem;
  }

  [[nodiscard]] MetricField metric(Size size) const {
    if (spacing == Spacing::by_row) return testing::metric_by_row(size.height);
    if (spacing == Spacing::in_patches) return testing::metric_in_patches(whole(size), 0);
    return {.uniform = north_up_metric(1, 1)};
  }
};

inline constexpr std::array workloads{
    Workload{"plain"},
    Workload{"lat_lon", Spacing::by_row},
    Workload{"ground", Spacing::in_patches},
    Workload{.name = "voids", .void_radius = 64},
    Workload{.name = "small_voids", .void_radius = 16},
    Workload{.name = "odd_width", .narrower_by = 1},
};

inline Task task_for(const float* heights, float* out, Size size) {
  return {Heights<float>{dense_view(heights, size), {}, nodata}, {}, dense_view(out, size)};
}

}  // namespace clino::bench
