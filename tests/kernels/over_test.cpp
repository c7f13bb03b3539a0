// The kernels with --over.

#include <random>

#include "kernels/catalogue.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/terrain.hpp"

namespace clino::testing {
namespace {

using OverKernels = OnEachDevice;
CLINO_ON_EACH_DEVICE(OverKernels);

constexpr float no_height = not_a_number<float>;

KernelSettings over(int columns, int rows, const std::string& product = "slope", double cell = 1) {
  return {.stencil = {.over = Over{columns, rows}},
          .metric = {.uniform = north_up_metric(cell, cell)},
          .product = product};
}

const std::vector<std::string> fitted_products{"slope",     "aspect", "hillshade",
                                               "curvature", "tpi",    "roughness"};

template <class Height>
Raster<Height> with_holes(Raster<Height> heights) {
  for (Index k = 5; k < heights.size.cells(); k += 37) heights.cells[k] = no_height;
  fill_cells(heights.view().part({20, 9, 6, 4}), Height{no_height});
  return heights;
}

// What is expected wherever the DEM has a height.
template <class Height>
auto where_valid(const Raster<Height>& heights,
                 const std::function<double(double, double)>& value) {
  return [&heights, value](Index x, Index y) {
    return std::isnan(heights.at(x, y)) ? NAN
                                        : value(static_cast<double>(x), static_cast<double>(y));
  };
}

TEST_P(OverKernels, APlaneIsExactAtEveryRadiusAtEdgesAndBesideVoids) {
  // At 8000 m, on cells of 0.1 m, with heights that Float32 holds exactly.
  const auto height = [](Index x, Index y) {
    return 8000 + static_cast<double>(3 * x + 4 * y) / 64;
  };
  const Raster<float> heights = with_holes(tabulate<float>({41, 23}, height));
  const double slope = degrees_of(5.0 / 64 / 0.1);
  for (int cells = 3; cells <= Over::most_cells; cells += 2) {
    ASSERT_TRUE(all_near(compute(GetParam(), heights, over(cells, cells, "slope", 0.1)),
                         where_valid(heights, [=](double, double) { return slope; }), 3e-5))
        << cells;
  }
  const double aspect = 360 - degrees_of(3.0 / 4);
  EXPECT_TRUE(all_near(compute(GetParam(), heights, over(9, 5, "aspect", 0.1)),
                       where_valid(heights, [=](double, double) { return aspect; }), 1e-4));
  EXPECT_TRUE(all_near(compute(GetParam(), heights, over(9, 7, "curvature", 0.1)),
                       where_valid(heights, [](double, double) { return 0; }), 1e-6));
}

// z = 8000 + (2 x^2 + xy - 3 y^2) / 1024, in cells of 0.1 m.
double saddle(Index x, Index y) {
  return 8000 + static_cast<double>(2 * x * x + x * y - 3 * y * y) / 1024;
}
constexpr double saddle_curvature = -100 * (4 - 6) / 1024.0 / 0.01;

TEST_P(OverKernels, AParaboloidsCurvatureIsExactAtEveryRadiusAtEdgesAndBesideVoids) {
  const Raster<float> heights = with_holes(tabulate<float>({41, 23}, saddle));
  for (int cells = 5; cells <= Over::most_cells; cells += 2) {
    ASSERT_TRUE(all_near(compute(GetParam(), heights, over(cells, cells, "curvature", 0.1)),
                         where_valid(heights, [](double, double) { return saddle_curvature; }),
                         2e-5))
        << cells;
  }
}

TEST_P(OverKernels, WholeWindowsOfAParaboloidHaveItsOwnValuesUpToTheWidest) {
  for (const int cells : {3, 31, 255, 257, 1001}) {
    const Raster<float> heights = tabulate<float>({cells + 6, cells + 4}, saddle);
    const Index reach = cells / 2;
    const auto result = [&](const char* product) {
      return compute(GetParam(), heights, over(cells, cells, product, 0.1));
    };
    const auto slope = [](Index x, Index y) {
      return degrees_of(std::hypot(4 * x + y, x - 6 * y) / 1024 / 0.1);
    };
    EXPECT_TRUE(all_near(result("slope"), slope, 3e-5, reach)) << cells;
    EXPECT_TRUE(all_near(result("curvature"), saddle_curvature, 2e-5, reach)) << cells;
    // The mean of x^2 is r (r + 1) / 3.
    const double count = cells * cells;
    const double tpi = static_cast<double>(reach * (reach + 1)) / 3 / 1024 * count / (count - 1);
    EXPECT_TRUE(all_near(result("tpi"), tpi, 3e-7 * tpi, reach)) << cells;
  }
}

TEST_P(OverKernels, TpiAndRoughnessAreOfTheValidCells) {
  const Raster<float> heights({5, 3},
                              {1, 2, 3, 4, 50, 6, no_height, 8, 9, 10, 11, 12, 13, 14, -15});
  const Raster<float> tpi = compute(GetParam(), heights, over(5, 3, "tpi"));
  // These are from NumPy's lstsq, of a plane through the other cells.
  EXPECT_NEAR(tpi.at(2, 1), -1.0771277, 1e-6);
  EXPECT_NEAR(tpi.at(0, 0), 0.0000000, 1e-6);
  const Raster<float> roughness = compute(GetParam(), heights, over(5, 3, "roughness"));
  EXPECT_EQ(roughness.at(2, 1), 65);
  EXPECT_EQ(roughness.at(0, 2), 7);
  EXPECT_TRUE(std::isnan(tpi.at(1, 1)) && std::isnan(roughness.at(1, 1)));
}

TEST_P(OverKernels, CellsThatDoNotDetermineTheFitGiveNodata) {
  const auto values = [](const char* product, Index lines) {
    const Raster<float> diagonals = tabulate<float>({300, 300}, [&](Index x, Index y) {
      return x - y >= 0 && x - y < lines ? saddle(x, y) : NAN;
    });
    const Raster<float> result = compute(GetParam(), diagonals, over(201, 201, product));
    return std::ranges::count_if(result.cells, [](float one) { return !std::isnan(one); });
  };
  EXPECT_EQ(values("slope", 1), 0);
  EXPECT_EQ(values("slope", 2), 599);
  EXPECT_EQ(values("curvature", 2), 0);
  EXPECT_EQ(values("curvature", 3), 897);
  EXPECT_TRUE(
      std::isnan(compute(GetParam(), Raster<float>({1, 1}, 5), over(3, 3, "tpi")).at(0, 0)));
}

TEST_P(OverKernels, LevelGroundHasNoAspectWhateverItsHeightsDigits) {
  const Raster<double> lake = with_holes(Raster<double>({60, 40}, 371.1));
  EXPECT_TRUE(all_near(compute(GetParam(), lake, over(15, 9, "aspect")), NAN, 0));
}

TEST_P(OverKernels, EdgesAndVoidsBlankTheWindowsThatTheyTouch) {
  Raster<float> heights = terrain({40, 30});
  heights.at(20, 15) = no_height;
  for (const std::string& product : fitted_products) {
    const auto blanks = [&](Edges edges, Voids voids) {
      KernelSettings settings = over(7, 5, product);
      settings.stencil.edges = edges;
      settings.stencil.voids = voids;
      return std::ranges::count_if(compute(GetParam(), heights, settings).cells,
                                   [](float one) { return std::isnan(one); });
    };
    constexpr int rim = 40 * 30 - 34 * 26;
    EXPECT_EQ(blanks(Edges::reflect, Voids::estimate), 1) << product;
    EXPECT_EQ(blanks(Edges::nodata, Voids::estimate), rim + 1) << product;
    EXPECT_EQ(blanks(Edges::reflect, Voids::propagate), 35) << product;
    EXPECT_EQ(blanks(Edges::nodata, Voids::propagate), rim + 35) << product;
  }
}

TEST_P(OverKernels, AHugeHeightChangesOnlyTheWindowsThatHoldIt) {
  const Raster<float> plain = terrain({90, 60});
  for (const float huge : {-32768.0F, 2e9F, -1e30F}) {
    Raster<float> heights = plain;
    heights.at(30, 20) = huge;
    heights.at(33, 22) = 99999;
    for (const std::string& product : fitted_products) {
      const KernelSettings settings = over(11, 9, product);
      Raster<float> result = compute(GetParam(), heights, settings);
      if (std::abs(huge) < 1e10) {  // beyond that, float64 has lost the other heights
        EXPECT_TRUE(matches_reference(result, heights, settings)) << huge;
      } else if (product == "tpi") {
        EXPECT_FLOAT_EQ(result.at(31, 21), -huge / 98);
      }
      const Raster<float> expected = compute(GetParam(), plain, settings);
      for (const Rect& near : {Rect{25, 16, 11, 9}, {28, 18, 11, 9}})
        copy_cells(expected.view().part(near), result.view().part(near));
      EXPECT_TRUE(same_bits(result, expected)) << product << " " << huge;
    }
  }
}

template <class Height>
void expect_reference_and_cpus_bits(Device device, const Raster<Height>& heights,
                                    KernelSettings settings) {
  const auto all = compute_all(device, fitted_products, heights, settings);
  for (std::size_t k = 0; k < all.size(); ++k) {
    settings.product = fitted_products[k];
    EXPECT_TRUE(same_bits(all[k], compute(Device::cpu, heights, settings))) << settings.product;
    if (device == Device::cpu) {
      EXPECT_TRUE(matches_reference(all[k], heights, settings));
    }
  }
}

TEST_P(OverKernels, RandomCasesMatchTheReferenceAndTheCpusBits) {
  for (unsigned seed = 0; seed < 48; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto up_to = [&](int most) { return static_cast<int>(1 + random() % most); };
    const Size size = seed % 8 == 0 ? Size{up_to(2600), up_to(12)} : Size{up_to(110), up_to(90)};
    const int longest = seed % 5 == 0 ? 500 : seed % 2 == 0 ? 20 : 3;
    const int columns =
        2 * up_to(longest) + 1;  // the order of two arguments depends on the processor
    KernelSettings settings = over(columns, 2 * up_to(longest) + 1);
    settings.stencil.units = static_cast<Units>(seed % 3);
    settings.stencil.curvature = static_cast<CurvatureKind>(seed / 2 % 3);
    settings.stencil.light.multidirectional = seed % 4 == 1;
    if (seed % 7 == 1) settings.stencil.edges = Edges::nodata;
    if (seed % 7 == 2) settings.stencil.voids = Voids::propagate;
    if (seed % 3 == 1) settings.metric = metric_by_row(size.height);
    if (seed % 3 == 2) settings.metric = metric_in_patches(whole(size), 3);
    settings.nodata = seed % 4 == 3 ? 0 : -9999;

    Raster<float> heights = terrain(size, seed);
    const float base = seed % 6 == 5 ? heights.at(0, 0) : 0;  // a coast, with its tiny heights
    for (float& height : heights.cells) height -= base;
    if (seed % 4 != 0)
      punch_voids(heights.view(), 0.2 * (seed % 4), 4, static_cast<float>(settings.nodata), seed);
    expect_reference_and_cpus_bits(GetParam(), heights, settings);
    if (seed % 3 != 0) continue;
    const auto finer = [&](Index x, Index y) {
      return heights.at(x, y) == settings.nodata ? NAN : heights.at(x, y) * 1.0000001;
    };
    expect_reference_and_cpus_bits(GetParam(), tabulate<double>(size, finer), settings);
  }
}

using GpuOver = OnGpu;

TEST_F(GpuOver, ManyStripsAndBandsHaveTheCpusBits) {
  Raster<float> heights = terrain({5003, 3500});
  punch_voids(heights.view().part({0, 0, 2500, 1000}), 0.05, 16, no_height, 1);
  heights.at(4000, 2000) = 1e20F;
  for (const int cells : {5, 101, 1001}) {
    const KernelSettings settings = over(cells, cells);
    const auto expected = compute_all(Device::cpu, fitted_products, heights, settings);
    const auto results = compute_all(Device::cuda, fitted_products, heights, settings);
    for (std::size_t k = 0; k < results.size(); ++k)
      EXPECT_TRUE(same_bits(results[k], expected[k])) << fitted_products[k] << " over " << cells;
  }
}

TEST(OverCheck, SeesAResultThatIsSlightlyOff) {
  const Raster<float> heights = terrain({120, 120});
  for (const std::string& product : fitted_products) {
    const KernelSettings settings = over(101, 101, product);
    Raster<float> result = compute(Device::cpu, heights, settings);
    result.at(60, 60) += product == "hillshade" || product == "roughness" ? 0.05F : 0.002F;
    EXPECT_FALSE(matches_reference(result, heights, settings)) << product;
  }
}

}  // namespace
}  // namespace clino::testing
