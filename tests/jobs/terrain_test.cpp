// One open Terrain, shared by threads. The build with ThreadSanitizer runs this too.

#include "clino/terrain.hpp"

#include <future>

#include "tests/support/compute.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

TEST(Terrain, ThreadsShareOneWithASmallCache) {
  const Folder folder;
  constexpr Index side = 1024;
  const Terrain terrain(write_dem(folder / "dem.tif", hillside({side, side}),
                                  {.options = {"TILED=YES", "COMPRESS=DEFLATE"}}),
                        {.execution = {.threads = 2, .memory = 1 << 20}});
  const auto read_windows = [&](Index row) {
    Raster<float> slope({300, 200}, NAN);
    for (Index column = 0; column + 300 <= side; column += 170) {
      terrain.read("slope", {column, row, 300, 200}, {slope.cells.data()});
      EXPECT_TRUE(all_near(slope, 30, 0.01));
    }
    EXPECT_NEAR(terrain.stats().statistics.mean, 30, 0.01);
  };
  std::vector<std::future<void>> readers;
  for (Index row = 0; row + 200 <= side; row += 160)
    readers.push_back(std::async(std::launch::async, read_windows, row));
  for (std::future<void>& reader : readers) reader.get();
}

}  // namespace
}  // namespace clino::testing
