// The kernels on awkward shapes, under symmetries, and against each other.

#include "core/vector_targets.hpp"

#include <hwy/targets.h>

#include <cmath>
#include <random>

#include "core/text.hpp"
#include "kernels/cpu/kernels.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/terrain.hpp"

namespace clino::testing {
namespace {

using KernelShapes = OnEachDevice;
CLINO_ON_EACH_DEVICE(KernelShapes);

Raster<float> holed_terrain(Size size, unsigned seed = 1) {
  Raster<float> dem = terrain(size, seed);
  // On the left only, so that the paths for clean cells get their turn.
  punch_voids(dem.view().part({0, 0, ceil_div(size.width, 3), size.height}), 0.04, 3, -9999, seed);
  return dem;
}

Raster<double> widened(const Raster<float>& dem) {
  return tabulate<double>(dem.size, [&](Index x, Index y) { return dem.at(x, y); });
}

// Each stencil with each form of metric.
std::vector<KernelSettings> every_setting(Size size) {
  std::vector<KernelSettings> all;
  for (const Stencil& stencil : every_stencil()) {
    for (const MetricField& metric :
         {MetricField{.uniform = north_up_metric(0.5, 2)}, metric_by_row(size.height),
          metric_in_patches(whole(size), 4), metric_in_patches(whole(size).moved(37, 61), 5)}) {
      all.push_back({stencil, metric, -9999});
    }
  }
  return all;
}

TEST_P(KernelShapes, OneEitherSideOfEveryVectorAndBlock) {
  const std::vector<Stencil> stencils = every_stencil();
  std::size_t turn = 0;
  for (const Index edge : {2, 4, 8, 16, 32, 64, 128, 256, 1024}) {
    for (const Index width : {edge - 1, edge, edge + 1, edge + 2, edge + 4}) {
      for (const Index height : {1, 2, 3, 4, 5, 7, 8, 9, 11, 12, 13, 15, 16, 17, 31, 32, 33}) {
        SCOPED_TRACE(fmt::format("{} x {}", width, height));
        const Raster<float> dem = holed_terrain({width, height});
        const KernelSettings settings{.stencil = stencils[turn++ % stencils.size()],
                                      .nodata = -9999};
        ASSERT_TRUE(matches_reference(compute(GetParam(), dem, settings), dem, settings));
      }
    }
  }
}

// A kernel whose surplus threads write passes at 800 x 600 and crashes at 1200 x 600.
TEST_P(KernelShapes, LinesScreensAndATowerPastTheGridLimit) {
  for (const Size size : {Size{1, 1},
                          {1, 5000},
                          {5000, 1},
                          {800, 600},
                          {1200, 600},
                          {3, 3'000'000},
                          {4, 2'200'000}}) {
    const Raster<float> dem = terrain(size);
    EXPECT_TRUE(matches_reference(compute(GetParam(), dem), dem))
        << size.width << " x " << size.height;
  }
}

TEST_P(KernelShapes, EverySettingMatchesTheReferenceInBothPrecisions) {
  for (const Size size : {Size{520, 70}, {419, 71}}) {
    const Raster<float> dem = holed_terrain(size);
    for (const KernelSettings& settings : every_setting(size)) {
      EXPECT_TRUE(matches_reference(compute(GetParam(), dem, settings), dem, settings));
      EXPECT_TRUE(matches_reference(compute(GetParam(), widened(dem), settings), dem, settings));
    }
  }
}

TEST_P(KernelShapes, FlipsTransposesAndOffsetsChangeNothing) {
  for (unsigned seed = 1; seed <= 24; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    const Size size{1 + static_cast<Index>(random() % 300), 1 + static_cast<Index>(random() % 60)};
    Raster<float> dem = holed_terrain(size, seed);
    for (float& height : dem.cells) height = height == -9999 ? NAN : std::round(height * 256) / 256;
    KernelSettings settings{every_stencil()[seed % 12]};
    settings.stencil.units = Units::degrees;
    const Raster<float> slope = compute(GetParam(), dem, settings);

    const auto mirrored = [](const Raster<float>& r) {
      return tabulate<float>(r.size,
                             [&](Index x, Index y) { return r.at(r.size.width - 1 - x, y); });
    };
    const auto flipped = [](const Raster<float>& r) {
      return tabulate<float>(r.size,
                             [&](Index x, Index y) { return r.at(x, r.size.height - 1 - y); });
    };
    EXPECT_TRUE(same_bits(compute(GetParam(), mirrored(dem), settings), mirrored(slope)));
    EXPECT_TRUE(same_bits(compute(GetParam(), flipped(dem), settings), flipped(slope)));

    const auto raised =
        tabulate<float>(size, [&](Index x, Index y) { return dem.at(x, y) + 6000; });
    EXPECT_TRUE(same_bits(compute(GetParam(), raised, settings), slope));

    const auto transposed =
        tabulate<float>({size.height, size.width}, [&](Index x, Index y) { return dem.at(y, x); });
    EXPECT_TRUE(all_near(
        compute(GetParam(), transposed, settings), [&](Index x, Index y) { return slope.at(y, x); },
        2e-5));
  }
}

TEST(VectorTargets, ThoseWithFmaGiveTheSameBitsAndTheRestAreAsAccurate) {
  const Raster<float> dem = holed_terrain({419, 71});
  std::vector<KernelSettings> all = every_setting(dem.size);
  for (std::size_t k = 0; k < all.size(); ++k)
    all[k].product = products_without_rays()[k % products_without_rays().size()];
  std::vector<Raster<float>> expected;
  expected.reserve(all.size());
  for (const KernelSettings& settings : all)
    expected.push_back(compute(Device::cpu, dem, settings));

  std::set<std::string> ran;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const std::string name = cpu::target_name();
    ran.insert(name);
    for (std::size_t k = 0; k < all.size(); ++k) {
      const Raster<float> result = compute(Device::cpu, dem, all[k]);
      const bool has_fma = name.starts_with("AVX") || name.starts_with("NEON");
      EXPECT_TRUE(has_fma ? same_bits(result, expected[k]) : matches_reference(result, dem, all[k]))
          << name;
      EXPECT_TRUE(matches_reference(compute(Device::cpu, widened(dem), all[k]), dem, all[k]))
          << name;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_EQ(ran.size(), hwy::SupportedAndGeneratedTargets().size());
}

using GpuBits = OnGpu;

TEST_F(GpuBits, AreTheCpusInEverySetting) {
  for (const Size size : {Size{1200, 200}, {1199, 203}, {2, 2}}) {
    const Raster<float> dem = holed_terrain(size);
    const auto fine = tabulate<double>(size, [&](Index x, Index y) {
      return dem.at(x, y) == -9999 ? -9999 : dem.at(x, y) * 1.000001;
    });
    for (const KernelSettings& settings : every_setting(size)) {
      EXPECT_TRUE(
          same_bits(compute(Device::cuda, dem, settings), compute(Device::cpu, dem, settings)));
      EXPECT_TRUE(
          same_bits(compute(Device::cuda, fine, settings), compute(Device::cpu, fine, settings)));
    }
  }
}

TEST_F(GpuBits, AreTheCpusForAnyBitsAtAll) {
  for (const unsigned seed : {1U, 2U}) {
    std::mt19937 random(seed);
    const unsigned mask =
        seed == 1 ? 0xFFFFFFFFU : 0x9FFFFFFFU;  // then so small that squares underflow
    const auto dem = tabulate<float>({512, 200}, [&](Index, Index) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(random() & mask));
    });
    int turn = 0;
    for (Stencil stencil : every_stencil()) {
      stencil.curvature = static_cast<CurvatureKind>(++turn / 4 % 3);
      stencil.light.multidirectional = turn % 3 == 0;
      for (const std::string& product : products_without_rays()) {
        const KernelSettings settings{.stencil = stencil, .product = product};
        EXPECT_TRUE(
            same_bits(compute(Device::cuda, dem, settings), compute(Device::cpu, dem, settings)))
            << product;
      }
    }
  }
}

}  // namespace
}  // namespace clino::testing
