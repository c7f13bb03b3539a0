// The products of the horizon on each instruction set and device. tests/python/test_horizon.py has
// their values.

#include <gtest/gtest.h>

#include "clino/arrays.hpp"
#include "clino/clino.hpp"
#include "tests/support/files.hpp"

// clang-format off: it must come first
#include "core/vector_targets.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/terrain.hpp"
#include <hwy/targets.h>
// clang-format on

namespace clino::testing {
namespace {

TEST(Rays, PassTheCheckOnAnyShapeAndHaveOneSetOfBitsWithFma) {
  const std::vector<std::string> all{"sky-view", "openness", "landforms", "shadow", "sun-hours"};
  const ArrayOptions options{
      .stencil = {.light = {.azimuth = 200, .altitude = 3},
                  .horizon = {.radius = Radius{6}, .directions = 5, .date = "2027-12-21"}},
      .check = true};
  for (const Size size : {Size{1, 1}, {1, 9}, {2, 2}, {17, 3}, {70, 6}}) {
    const Raster<double> heights = rough_ground(size);
    const Grid grid({size.width, size.height, {{5e5, 10, 0, 5e6, 0, -10}}, "EPSG:32632"});
    std::vector<std::uint32_t> first;
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      std::vector<float> cells(all.size() * size.cells());
      for (std::size_t k = 0; k < all.size(); ++k) {
        const Report report = derive(all[k], {heights.cells.data(), size.width, size.height},
                                     {&cells[k * size.cells()]}, grid, options);
        EXPECT_TRUE(report.check.value().passed())
            << all[k] << " " << hwy::TargetName(target) << " " << size.width;
      }

      std::vector<std::uint32_t> bits(cells.size());
      std::ranges::transform(cells, bits.begin(),
                             [](float cell) { return std::bit_cast<std::uint32_t>(cell); });
      if (first.empty()) first = bits;
      EXPECT_TRUE(target > HWY_AVX2 || bits == first) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

using LongRays = OnEachDevice;

// The reference skips no sample, so this shows that those which the search skips do not matter.
TEST_P(LongRays, PassTheCheckAndHaveTheCpusBitsOnAnyGrid) {
  const Size size{101, 75};
  Raster<float> floats = terrain(size);
  punch_voids(floats.view(), 0.1, 9, NAN, 3);
  floats.view().at(70, 20) += 60;  // a mast, whose shadow is long
  std::vector<double> doubles(floats.cells.begin(), floats.cells.end());
  for (double& height : doubles) height += 1e-7;
  const std::vector<std::pair<std::array<double, 6>, std::string>> places{
      {{5e5, 1, 0, 5e6, 0, -1}, "EPSG:32632"},
      {{5e5, 2, 1.7, 5e6, 0.3, -1}, "EPSG:32632"},
      {{10, 3e-5, 0, 60, 0, -3e-5}, "EPSG:4326"},
      {{2e6, 2, 0, 3e6, 0, -2}, "EPSG:3413"}};
  for (const auto& [transform, crs] : places) {
    const Grid grid({size.width, size.height, transform, crs});
    for (const std::string name :
         {"sky-view", "openness", "negative", "landforms", "shadow", "sun-hours"}) {
      for (const double radius : {7, 45}) {
        const auto result_on = [&](Device device) {
          ArrayOptions options{
              .stencil = {.light = {.azimuth = 47, .altitude = 12},
                          .horizon = {.radius = Radius{radius},
                                      .directions = 11,
                                      .date = "2027-02-01"}},
              .execution = {.device = device},
              .check = device == GetParam() && (name != "sun-hours" || &crs == &places[0].second)};
          if (name == "negative") options.stencil.curvature = CurvatureKind::negative;
          const std::string product = name == "negative" ? "openness" : name;
          Raster<float> result(size);
          const Report report =
              transform[2] != 0 ? derive(product, {doubles.data(), size.width, size.height},
                                         {result.cells.data()}, grid, options)
                                : derive(product, {floats.cells.data(), size.width, size.height},
                                         {result.cells.data()}, grid, options);
          EXPECT_TRUE(!options.check || report.check.value().passed())
              << name << " " << crs << " " << radius;
          return result;
        };
        const Raster<float> result = result_on(GetParam());
        if (GetParam() == Device::cpu) continue;
        EXPECT_TRUE(same_bits(result, result_on(Device::cpu)))
            << name << " " << crs << " " << radius;
      }
    }
  }
}

CLINO_ON_EACH_DEVICE(LongRays);

using GpuRays = OnGpu;

TEST_F(GpuRays, AnArrayOfSeveralPartsHasNoSeams) {
  for (const Size size : {Size{4200, 37}, {35, 4133}, {1, 1}}) {
    const Raster<float> heights = terrain(size);
    for (const double depths : {1, -1}) {
      const KernelSettings settings{.stencil = {.horizon = {.radius = Radius{30, 30}}},
                                    .step = {depths, depths}};
      const auto on_gpu = compute_all(Device::cuda, {"sky-view", "openness"}, heights, settings);
      const auto on_cpu = compute_all(Device::cpu, {"sky-view", "openness"}, heights, settings);
      EXPECT_TRUE(same_bits(on_gpu[0], on_cpu[0]));
      EXPECT_TRUE(same_bits(on_gpu[1], on_cpu[1]));
    }
  }
}

}  // namespace
}  // namespace clino::testing
