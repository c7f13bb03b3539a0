// Blocks that a halo needs before their own tile does are decoded once all the same.

#include <fstream>
#include <numeric>
#include <random>

#include "io/tiles/output_tile.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

// By all of this process's threads, as Linux counts them. -1 if it does not.
Index bytes_read() {
  std::string key;
  Index bytes = -1;
  std::ifstream("/proc/self/io") >> key >> bytes;
  return bytes;
}

TEST(SharedCells, LetAFolderJobReadEachBlockOnce) {
  if (bytes_read() < 0) GTEST_SKIP() << "this kernel does not count what a process reads";
  const Country country({1350, 1350}, Country::grid(3, 3, {450, 450}),
                        {.options = {"TILED=YES", "COMPRESS=DEFLATE"}});
  const Raster<float> expected = slope_of(country.whole_dem).cells;
  Index stored = 0;
  for (const auto& file : std::filesystem::directory_iterator(country.tiles))
    stored += static_cast<Index>(file.file_size());

  const Index before = bytes_read();
  slope_file(country.tiles, country.out, {.execution = {.device = Device::cpu, .threads = 1}});
  EXPECT_LT(bytes_read() - before, stored * 5 / 4);  // headers are read more than once
  EXPECT_TRUE(same_bits(read_raster(country.out + "slope.vrt"), expected));

  for (const char* over : {"3x3", "31x601"}) {
    Options options{.output = {.overwrite = true}, .execution = {.threads = 4}};
    set_option(options, "over", over);
    slope_file(country.tiles, country.out, options);
    EXPECT_TRUE(same_bits(read_raster(country.out + "slope.vrt"),
                          slope_of(country.whole_dem, {options.stencil}).cells));
  }
}

TEST(SharedCells, EachBlockIsReadOnceInAnyOrderOfTilesAndNoneIsLeftInTheCache) {
  if (bytes_read() < 0) GTEST_SKIP() << "this kernel does not count what a process reads";
  for (const Index overlap : {0, 1}) {
    const Country country({1350 - 2 * overlap, 1350 - 2 * overlap},
                          Country::grid(3, 3, {450, 450}, overlap),
                          {.options = {"TILED=YES", "COMPRESS=DEFLATE"}});
    Index stored = 0;
    for (const auto& file : std::filesystem::directory_iterator(country.tiles))
      stored += static_cast<Index>(file.file_size());
    Warnings warnings;
    const TileSet set = survey_tiles(country.tiles, {{}, North::grid, true, warnings, {}}).front();
    std::vector<Index> order(9);
    std::iota(order.begin(), order.end(), 0);
    for (unsigned seed = 1; seed <= 4; ++seed) {
      Mosaic mosaic(set.tiles, set, {}, {5, 3}, {}, warnings);
      mosaic.allow_more_bytes(64 * mebibyte);
      for (const Tile& tile : mosaic.tiles()) mosaic.shared_cells().await(tile);
      const Index before = bytes_read();
      for (const Index k : order) {
        TileSource source(mosaic, {.area = country.areas[k], .input = k}, UnopenedTiles::none);
        const Size size = country.areas[k].size();
        std::vector<Rect> parts =
            without({grown(whole(size), source.layout().beyond)}, whole(size));
        const Tiling blocks{size, {256, 256}};
        blocks.for_each_in(
            whole(size), [&](Index column, Index row) { parts.push_back(blocks.at(column, row)); });
        for (const Rect& part : parts) {
          Raster<float> found(part.size());
          Raster<float> expected(part.size());
          source.read(part, found.view());
          copy_cells(
              country.heights.view().part(part.moved(country.areas[k].x, country.areas[k].y)),
              expected.view());
          ASSERT_TRUE(all_near(found, [&](Index x, Index y) { return expected.at(x, y); }, 0));
        }
        mosaic.shared_cells().finish(mosaic.tiles()[k]);
      }
      EXPECT_LT(bytes_read() - before, stored * 5 / 4)
          << "seed " << seed << ", overlap " << overlap;
      EXPECT_EQ(mosaic.memory().blocks.kept_bytes(), 0);
      std::ranges::shuffle(order, std::mt19937(seed));
    }
  }
}

}  // namespace
}  // namespace clino::testing
