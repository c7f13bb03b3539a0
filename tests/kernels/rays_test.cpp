// The products of the horizon on each instruction set. tests/python/test_horizon.py has their
// values.

#include <gtest/gtest.h>

#include "clino/arrays.hpp"
#include "clino/clino.hpp"
#include "tests/support/files.hpp"

// clang-format off: it must come first
#include "core/vector_targets.hpp"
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

}  // namespace
}  // namespace clino::testing
