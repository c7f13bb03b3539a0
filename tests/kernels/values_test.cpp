// The kernels against published figures, analysis and OpenCV.

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/terrain.hpp"

namespace clino::testing {
namespace {

using KernelValues = OnEachDevice;
CLINO_ON_EACH_DEVICE(KernelValues);

constexpr double promised = 1e-4;

KernelSettings with_cells(double width, double height, const Stencil& stencil = {}) {
  return {stencil, {.uniform = north_up_metric(width, height)}};
}

// Its gradient is (3/4, -1) for unit cells, and every height is exact in Float32.
Raster<float> plane(Size size) {
  return tabulate<float>(size, [](double x, double y) { return 900 + 0.75 * x + y; });
}

TEST_P(KernelValues, EsriWorkedExample) {
  const Raster<float> dem({3, 3}, {50, 45, 50, 30, 30, 30, 8, 10, 10});
  EXPECT_NEAR(compute(GetParam(), dem, with_cells(5, 5)).at(1, 1), 75.25762, 1e-4);
}

TEST_P(KernelValues, QgisWorkedExample) {
  const Raster<float> dem({3, 3},
                          {504.75, 504.64, 504.51, 504.56, 504.58, 504.35, 504.30, 504.33, 504.15});
  EXPECT_NEAR(compute(GetParam(), dem, with_cells(0.5, 0.5, {.units = Units::percent})).at(1, 1),
              41.1, 0.05);
}

TEST_P(KernelValues, ZevenbergenThorneUsesFourNeighbours) {
  const Raster<float> dem({3, 3}, {50, 45, 50, 30, 30, 33, 8, 10, 10});
  EXPECT_NEAR(
      compute(GetParam(), dem, with_cells(5, 5, {.method = Method::zevenbergen_thorne})).at(1, 1),
      degrees_of(std::hypot(0.3, 3.5)), promised);
}

TEST_P(KernelValues, PlaneInEachUnit) {
  const auto in = [&](Units units) {
    return compute(GetParam(), plane({40, 9}), with_cells(2, 4, {.units = units}));
  };
  const double tangent = std::hypot(0.75 / 2, 1.0 / 4);
  EXPECT_TRUE(all_near(in(Units::degrees), degrees_of(tangent), promised, 1));
  EXPECT_TRUE(all_near(in(Units::percent), 100 * tangent, 1e-5, 1));
  EXPECT_TRUE(all_near(in(Units::radians), std::atan(tangent), 1e-6, 1));
}

TEST_P(KernelValues, FlatAndOneInOneAreExact) {
  const auto ramp = tabulate<float>({20, 5}, [](double x, double) { return 10 * x; });
  EXPECT_TRUE(all_near(compute(GetParam(), ramp, with_cells(10, 10)), 45, 0, 1));
  EXPECT_TRUE(all_near(compute(GetParam(), ramp, with_cells(10, 10, {.units = Units::percent})),
                       100, 0, 1));
  EXPECT_TRUE(all_near(compute(GetParam(), Raster<float>({20, 5}, 812.5F)), 0, 0));
}

TEST_P(KernelValues, EveryTangentFromTinyToHuge) {
  const Size size{4, 400'000};
  KernelSettings settings{{.edges = Edges::extrapolate}};
  for (Index y = 0; y < size.height;
       ++y) {  // dense around 1, and out to where the square overflows
    const double spread = 2 * static_cast<double>(y) / static_cast<double>(size.height) - 1;
    settings.metric.rows.push_back(north_up_metric(std::pow(1e30, std::pow(spread, 5)), 1));
  }
  const auto ramp = tabulate<float>(size, [](double x, double) { return x; });
  EXPECT_TRUE(all_near(
      compute(GetParam(), ramp, settings),
      [&](Index, Index y) { return degrees_of(settings.metric.rows[y].east_per_column); }, 2e-5));
}

TEST_P(KernelValues, ConeAwayFromItsTip) {
  const auto cone = tabulate<double>(
      {150, 120}, [](double x, double y) { return -tangent_of(35) * std::hypot(x + 200, y - 60); });
  EXPECT_TRUE(all_near(compute(GetParam(), cone), 35, 5e-4, 1));  // Horn's own error at this radius
}

TEST_P(KernelValues, AgreesWithSobelAndItsReflectedBorder) {
  const Raster<float> dem = terrain({333, 217});
  cv::Mat heights;
  cv::Mat(217, 333, CV_32F, const_cast<float*>(dem.cells.data())).convertTo(heights, CV_64F);
  cv::Mat east;
  cv::Mat south;
  cv::Sobel(heights, east, CV_64F, 1, 0, 3, 1 / (8 * 0.5), 0, cv::BORDER_REFLECT_101);
  cv::Sobel(heights, south, CV_64F, 0, 1, 3, 1 / (8 * 0.7), 0, cv::BORDER_REFLECT_101);
  const auto sobel = [&](Index x, Index y) {
    const cv::Point at(static_cast<int>(x), static_cast<int>(y));
    return degrees_of(std::hypot(east.at<double>(at), south.at<double>(at)));
  };
  KernelSettings mirrored = with_cells(0.5, 0.7);
  mirrored.stencil.edges = Edges::reflect;
  EXPECT_TRUE(all_near(compute(GetParam(), dem, mirrored), sobel, promised));
}

TEST_P(KernelValues, EdgeRulesOnAPlane) {
  const Size size{36, 11};
  const auto with = [&](Edges edges) {
    return compute(GetParam(), plane(size), {{.edges = edges}});
  };
  const auto inner = [](Index at, Index length) { return at > 0 && at < length - 1; };
  EXPECT_TRUE(all_near(with(Edges::extrapolate), degrees_of(1.25), promised));
  EXPECT_TRUE(all_near(
      with(Edges::reflect),
      [&](Index x, Index y) {
        return degrees_of(
            std::hypot(inner(x, size.width) ? 0.75 : 0, inner(y, size.height) ? 1 : 0));
      },
      promised));
  EXPECT_TRUE(all_near(
      with(Edges::nodata),
      [&](Index x, Index y) {
        return inner(x, size.width) && inner(y, size.height) ? degrees_of(1.25) : NAN;
      },
      promised));
}

TEST_P(KernelValues, AnAxisOneCellLongHasNoGradient) {
  const KernelSettings settings{{.edges = Edges::extrapolate}};
  EXPECT_TRUE(all_near(compute(GetParam(), plane({40, 1}), settings), degrees_of(0.75), promised));
  EXPECT_TRUE(all_near(compute(GetParam(), plane({1, 40}), settings), 45, promised));
  EXPECT_TRUE(all_near(compute(GetParam(), plane({1, 1}), settings), 0, 0));
}

TEST_P(KernelValues, ExtrapolationKeepsItsDigitsWhereFloatsGetCoarser) {
  const auto dem =
      tabulate<float>({8, 4}, [](double x, double) { return 4096 - 0x1p-12 - 0.03125 * x; });
  EXPECT_TRUE(
      all_near(compute(GetParam(), dem, with_cells(0.0625, 1, {.edges = Edges::extrapolate})),
               degrees_of(0.5), promised));
}

TEST_P(KernelValues, DoublesAreSubtractedBeforeTheyAreNarrowed) {
  const auto dem =
      tabulate<double>({21, 9}, [](double x, double) { return 1e7 + 0.01 * tangent_of(30) * x; });
  EXPECT_TRUE(all_near(compute(GetParam(), dem, with_cells(0.01, 0.01)), 30, promised, 1));
}

TEST_P(KernelValues, EveryKindOfVoidOnAPlane) {
  for (const float kind : {NAN, INFINITY, -INFINITY, 2e30F, -3.4e38F, -9999.0F}) {
    Raster<float> dem = plane({200, 24});
    dem.at(150, 12) = kind;
    const auto with = [&](Voids voids) {
      return compute(GetParam(), dem, {.stencil = {.voids = voids}, .nodata = -9999});
    };
    const auto void_within = [](Index reach) {
      return [=](Index x, Index y) {
        return std::max(std::abs(x - 150), std::abs(y - 12)) <= reach ? NAN : degrees_of(1.25);
      };
    };
    EXPECT_TRUE(all_near(with(Voids::estimate), void_within(0), promised, 1)) << kind;
    EXPECT_TRUE(all_near(with(Voids::propagate), void_within(1), promised, 1)) << kind;
  }
}

TEST_P(KernelValues, EstimateWeighsTheLinesThatItHas) {
  const Raster<float> dem({3, 3}, {NAN, 1, 5, 2, 6, 11, 4, NAN, NAN});
  // Along rows: 5 - 1 and (11 - 2) / 2, weighed 1 and 2. Down columns: 4 - 2, 6 - 1, 11 - 5.
  EXPECT_NEAR(compute(GetParam(), dem).at(1, 1),
              degrees_of(std::hypot((4 + 2 * 4.5) / 3, (2 + 2 * 5 + 6) / 4.0)), promised);
  const Raster<float> ridge({3, 3}, {NAN, 1, NAN, NAN, 2, NAN, NAN, 3, NAN});
  EXPECT_TRUE(std::isnan(compute(GetParam(), ridge).at(1, 1)));
}

TEST_P(KernelValues, EveryPatternOfVoidsMatchesTheReference) {
  Raster<float> dem = terrain({Index{3} * 512, 3});
  for (unsigned pattern = 0; pattern < 512; ++pattern) {
    for (unsigned k = 0; k < 9; ++k) {
      if ((pattern >> k & 1U) != 0) dem.at(3 * pattern + k % 3, k / 3) = NAN;
    }
  }
  for (const Stencil& stencil : every_stencil()) {
    EXPECT_TRUE(matches_reference(compute(GetParam(), dem, {stencil}), dem, {stencil}));
  }
}

}  // namespace
}  // namespace clino::testing
