// The products' kernels, against surfaces whose answers follow from their definitions.

#include <random>

#include "core/reference/reference.hpp"
#include "core/text.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/terrain.hpp"

namespace clino::testing {
namespace {

using Products = OnEachDevice;
CLINO_ON_EACH_DEVICE(Products);

// On north-up cells of 2 by 5, with the origin in the middle.
template <class Surface>
Raster<double> sampled(Surface height_at) {
  return tabulate<double>({36, 21}, [&](Index x, Index y) {
    return 500 + height_at(2.0 * static_cast<double>(x - 18), 5.0 * static_cast<double>(10 - y));
  });
}

KernelSettings making(const std::string& product, Stencil stencil = {}) {
  stencil.edges = Edges::extrapolate;
  return {.stencil = stencil, .metric = {.uniform = north_up_metric(2, 5)}, .product = product};
}

Raster<double> facing(double azimuth, double slope) {
  return sampled([=](double east, double north) {
    const double turn = azimuth / degrees_per_radian;
    return -tangent_of(slope) * (east * std::sin(turn) + north * std::cos(turn));
  });
}

TEST_P(Products, AspectIsTheDownslopeAzimuthAndNodataOnFlats) {
  for (const double azimuth : {0.0, 0.01, 17.0, 45.0, 90.0, 134.0, 180.0, 225.0, 270.0, 359.99}) {
    EXPECT_TRUE(
        all_near(compute(GetParam(), facing(azimuth, 20), making("aspect")), azimuth, 1e-4));
  }
  EXPECT_TRUE(all_near(compute(GetParam(), facing(0, 0), making("aspect")), NAN, 0));
  // A hair west of north rounds to 0, never to 360.
  EXPECT_TRUE(all_near(compute(GetParam(), facing(-1e-6, 20), making("aspect")), 0, 0));
}

TEST_P(Products, HillshadeFollowsTheAngleToTheSun) {
  const auto shade = [&](double azimuth, double slope, Light light = {}) {
    return compute(GetParam(), facing(azimuth, slope), making("hillshade", {.light = light}));
  };
  const auto lit = [](double degrees) { return 1 + 254 * std::cos(degrees / degrees_per_radian); };
  EXPECT_TRUE(all_near(shade(0, 0), lit(45), 1e-3));
  EXPECT_TRUE(all_near(shade(315, 45), 255, 1e-3));
  EXPECT_TRUE(all_near(shade(135, 20), lit(65), 1e-3));
  EXPECT_TRUE(all_near(shade(135, 60), 1, 0));
  EXPECT_TRUE(all_near(shade(100, 50, {.azimuth = 100, .altitude = 30}), lit(10), 1e-3));
  EXPECT_TRUE(all_near(shade(315, degrees_of(0.25), {.exaggeration = 4}), 255, 1e-3));
  EXPECT_TRUE(all_near(shade(0, 0, {.multidirectional = true}), lit(45), 1e-3));
  // Facing west: weights 1/2, 1, 1/2 and 0, of cosines (2 + sqrt 2) / 4, 1 and (2 + sqrt 2) / 4.
  EXPECT_TRUE(all_near(shade(270, 45, {.multidirectional = true}),
                       1 + 127 * (1 + (2 + std::sqrt(2)) / 4), 1e-3));
}

TEST_P(Products, CurvatureOfAQuadraticSurface) {
  constexpr double r = -0.004;  // d2z/de2
  constexpr double s = 0.001;
  constexpr double t = 0.002;
  const Raster<double> dem = sampled([](double e, double n) {
    return 0.5 * e + 0.3 * n + r * e * e / 2 + s * e * n + t * n * n / 2;
  });
  const auto profile = [](Index x, Index y) {
    const double e = 2.0 * static_cast<double>(x - 18);
    const double n = 5.0 * static_cast<double>(10 - y);
    const double way = std::atan2(0.3 + s * e + t * n, 0.5 + r * e + s * n);
    return -100 * ((r + t) / 2 + (r - t) / 2 * std::cos(2 * way) + s * std::sin(2 * way));
  };
  const auto of = [&](CurvatureKind kind, const Raster<double>& heights) {
    return compute(GetParam(), heights, making("curvature", {.curvature = kind}));
  };
  EXPECT_TRUE(all_near(of(CurvatureKind::total, dem), 0.2, 1e-4, 1));
  EXPECT_TRUE(all_near(of(CurvatureKind::profile, dem), profile, 1e-4, 1));
  EXPECT_TRUE(all_near(
      of(CurvatureKind::plan, dem), [&](Index x, Index y) { return 0.2 - profile(x, y); }, 1e-4,
      1));
  EXPECT_TRUE(all_near(of(CurvatureKind::profile, facing(0, 0)), 0, 0));
}

TEST_P(Products, IndicesOfAWindowWorkedByHand) {
  const Raster<float> dem({3, 3}, {50, 45, 50, 30, 30, 30, 8, 10, 10});
  const auto centre = [&](const char* product, double step) {
    return compute(GetParam(), dem, {.product = product, .step = {step, step}}).at(1, 1);
  };
  EXPECT_FLOAT_EQ(centre("tri", 1), std::sqrt(400 + 225 + 400 + 484 + 400 + 400));
  EXPECT_FLOAT_EQ(centre("tpi", 1), 30 - 233.0 / 8);
  EXPECT_FLOAT_EQ(centre("roughness", 1), 42);
  EXPECT_FLOAT_EQ(centre("tri", -0.5), std::sqrt(2309) / 2);
  EXPECT_FLOAT_EQ(centre("tpi", -0.5), -7.0 / 16);
  EXPECT_FLOAT_EQ(centre("roughness", -0.5), 21);
}

TEST_P(Products, APlaneReadsTheSameBesideVoidsAndAtExtrapolatedEdges) {
  Raster<double> dem = facing(70, 25);
  for (const std::string& product : products_without_rays()) {
    const double expected = compute(GetParam(), facing(70, 25), making(product)).at(9, 9);
    for (const auto& [x, y] : {std::pair{5, 5}, {6, 5}, {20, 10}, {22, 10}}) dem.at(x, y) = NAN;
    EXPECT_TRUE(all_near(
        compute(GetParam(), dem, making(product)),
        [&](Index x, Index y) { return std::isnan(dem.at(x, y)) ? NAN : expected; }, 1e-4))
        << product;
    const Raster<float> strict =
        compute(GetParam(), dem, making(product, {.voids = Voids::propagate}));
    EXPECT_EQ(std::count_if(strict.cells.begin(), strict.cells.end(),
                            [](float v) { return std::isnan(v); }),
              12 + 15)
        << product;
  }
}

TEST_P(Products, MatchTheReferenceAndTheCpuAloneAndTogether) {
  for (const Size size : {Size{644, 70}, {259, 37}, {1, 5}, {2, 2}}) {
    Raster<float> dem = terrain(size);
    punch_voids(dem.view().part({0, 0, ceil_div(size.width, 3), size.height}), 0.04, 3, -9999, 1);
    // Near sea level Float32 differences are rounded, and in whole numbers they cancel.
    const auto low = tabulate<double>(size, [&](Index x, Index y) {
      const double height = (dem.at(x, y) - dem.at(size.width - 1, 0)) * 1.0001;
      return dem.at(x, y) == -9999 ? -9999 : y % 16 < 8 ? height : std::round(height / 4);
    });
    int turn = 0;
    for (Stencil stencil : every_stencil()) {
      ++turn;
      stencil.curvature = static_cast<CurvatureKind>(turn / 2 % 3);
      stencil.light = {40.0 * turn, 7.0 * turn, 0.5 * turn, turn % 5 < 2};
      const std::array metrics{MetricField{.uniform = north_up_metric(0.5, 2)},
                               metric_by_row(size.height), metric_in_patches(whole(size), 0),
                               metric_in_patches(whole(size).moved(37, 61), 5)};
      KernelSettings settings{stencil, metrics.at(turn % 4), -9999, "", {0.5, 0.25}};
      const auto judge = [&](const auto& heights) {
        const auto together = compute_all(GetParam(), products_without_rays(), heights, settings);
        for (std::size_t k = 0; k < together.size(); ++k) {
          settings.product = products_without_rays()[k];
          SCOPED_TRACE(fmt::format("{}, turn {}, width {}", settings.product, turn, size.width));
          EXPECT_TRUE(matches_reference(together[k], heights, settings));
          EXPECT_TRUE(same_bits(compute(GetParam(), heights, settings), together[k]));
          EXPECT_TRUE(same_bits(compute(Device::cpu, heights, settings), together[k]));
        }
      };
      judge(dem);
      judge(low);
    }
  }
}

TEST(ProductChecks, FindAPlantedError) {
  const Raster<float> dem = terrain({40, 40});
  for (const std::string& product : products_without_rays()) {
    const KernelSettings settings{.metric = {.uniform = north_up_metric(5, 5)}, .product = product};
    const Raster<float> right = compute(Device::cpu, dem, settings);
    for (const float error : {0.05F, NAN}) {
      Raster<float> wrong = right;
      wrong.at(20, 20) += error;
      EXPECT_FALSE(matches_reference(wrong, dem, settings)) << product;
    }
  }
}

}  // namespace
}  // namespace clino::testing
