// Blocks that a halo needs before their own tile does are decoded once all the same.

#include "io/tiles/early_blocks.hpp"

#include <fstream>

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

TEST(EarlyBlocks, LetAFolderJobReadEachBlockOnce) {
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

TEST(EarlyBlocks, KeepOnlyWhatIsExpectedAndFits) {
  const Tile tile{.area = {0, 0, 600, 256},
                  .layout = {.block = {256, 256}, .stored_codec = Codec::deflate}};
  const Tile other{.area = tile.area, .layout = tile.layout};
  const Rect first{0, 0, 256, 256};
  const Rect second = first.moved(256, 0);
  EarlyBlocks early;
  early.expect({&tile}, first.cells() * Index{sizeof(float)});
  const auto reads = [&](const Tile& from, const Rect& block) {
    bool asked = false;
    early.fill(from, block, [&](const HeightBuffer& cells) {
      fill_cells(std::get<View<float>>(cells), static_cast<float>(1 + block.x));
      return asked = true;
    });
    return asked;
  };
  const auto taken = [&](const Rect& area) {
    Raster<float> cells(area.size(), 0);
    return early.take(tile, area, cells.view()) ? cells.cells.back() : -1;
  };
  EXPECT_FALSE(reads(other, first));
  EXPECT_TRUE(reads(tile, first));
  EXPECT_FALSE(reads(tile, second));
  EXPECT_EQ(taken({255, 0, 2, 1}), -1);
  EXPECT_EQ(taken({255, 0, 1, 256}), 1);
  EXPECT_EQ(taken(first), 1);
  EXPECT_EQ(taken(first), -1);
  EXPECT_TRUE(reads(tile, second));
  early.forget(tile);
  EXPECT_EQ(taken(second), -1);
}

}  // namespace
}  // namespace clino::testing
