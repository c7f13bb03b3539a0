#pragma once

#include <array>

#include "core/pipeline/task.hpp"
#include "kernels/catalogue.hpp"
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
  bool flat = false;
  std::array<const char*, 3> products{"slope"};
  Stencil stencil;

  [[nodiscard]] testing::Raster<float> heights(Index side) const {
    if (flat) return testing::Raster<float>({side, side}, 1500);
    testing::Raster<float> dem = testing::terrain({side - narrower_by, side});
    if (void_radius > 0) testing::punch_voids(dem.view(), 0.05, void_radius, nodata, 1);
    return dem;
  }

  [[nodiscard]] MetricField metric(Size size) const {
    if (spacing == Spacing::by_row) return testing::metric_by_row(size.height);
    if (spacing == Spacing::in_patches) return testing::metric_in_patches(whole(size), 0);
    return {.uniform = north_up_metric(1, 1)};
  }

  [[nodiscard]] Index product_count() const {
    return std::count_if(products.begin(), products.end(),
                         [](auto* one) { return one != nullptr; });
  }

  // One after another from `out`.
  [[nodiscard]] std::vector<Plane> planes(float* out, Size size) const {
    std::vector<Plane> all(product_count());
    for (Index k = 0; k < product_count(); ++k) {
      all[k] = {&product_named(products.at(k)), dense_view(out + k * size.cells(), size), nodata};
    }
    return all;
  }

  [[nodiscard]] Task task(const float* cells, Size size, std::span<const Plane> into) const {
    return {Heights<float>{dense_view(cells, size), {}, nodata}, stencil, into};
  }
};

inline Stencil over(int cells) {
  return {.over = Over{cells, cells}};
}

inline Stencil radius(double cells) {
  return {.horizon = {.radius = Radius{cells, cells}}};
}

inline const std::array workloads{
    Workload{"plain"},
    Workload{"lat_lon", Spacing::by_row},
    Workload{"ground", Spacing::in_patches},
    Workload{.name = "voids", .void_radius = 64},
    Workload{.name = "small_voids", .void_radius = 16},
    Workload{.name = "odd_width", .narrower_by = 1},
    Workload{.name = "aspect", .products = {"aspect"}},
    Workload{.name = "hillshade", .products = {"hillshade"}},
    Workload{.name = "multidirectional",
             .products = {"hillshade"},
             .stencil = {.light = {.multidirectional = true}}},
    Workload{.name = "total_curvature", .products = {"curvature"}},
    Workload{.name = "profile_curvature",
             .products = {"curvature"},
             .stencil = {.curvature = CurvatureKind::profile}},
    Workload{.name = "tri", .products = {"tri"}},
    Workload{.name = "tpi", .products = {"tpi"}},
    Workload{.name = "roughness", .products = {"roughness"}},
    Workload{.name = "slope_aspect_hillshade", .products = {"slope", "aspect", "hillshade"}},
    Workload{.name = "over_5", .stencil = over(5)},
    Workload{.name = "over_31", .stencil = over(31)},
    Workload{.name = "over_101", .stencil = over(101)},
    Workload{.name = "over_1001", .stencil = over(1001)},
    Workload{.name = "over_5_small_voids", .void_radius = 16, .stencil = over(5)},
    Workload{.name = "over_101_small_voids", .void_radius = 16, .stencil = over(101)},
    Workload{.name = "over_101_ground", .spacing = Spacing::in_patches, .stencil = over(101)},
    Workload{.name = "over_101_aspect", .products = {"aspect"}, .stencil = over(101)},
    Workload{.name = "over_101_curvature", .products = {"curvature"}, .stencil = over(101)},
    Workload{.name = "over_101_tpi", .products = {"tpi"}, .stencil = over(101)},
    Workload{.name = "over_101_roughness", .products = {"roughness"}, .stencil = over(101)},
    Workload{.name = "sky_view_10", .products = {"sky-view"}, .stencil = radius(10)},
    Workload{.name = "sky_view_100", .products = {"sky-view"}, .stencil = radius(100)},
    Workload{.name = "sky_view_100_lat_lon",
             .spacing = Spacing::by_row,
             .products = {"sky-view"},
             .stencil = radius(100)},
    Workload{.name = "openness_100", .products = {"openness"}, .stencil = radius(100)},
    Workload{.name = "landforms_50", .products = {"landforms"}, .stencil = radius(50)},
};

}  // namespace clino::bench
