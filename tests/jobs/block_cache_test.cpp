#include "core/pipeline/block_cache.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "clino/errors.hpp"
#include "tests/support/raster.hpp"

namespace clino::testing {
namespace {

using Keep = BlockCache::Keep;

// Blocks of 256 KiB side by side, each filled with its number.
struct NumberedBlocks {
  explicit NumberedBlocks(Index room_for) : cache(room_for * ((256 << 10) + 1000)) {}

  static Rect area_of(int number) { return {256 * number, 0, 256, 256}; }

  // Whether it had to be read.
  bool reads(int number, Keep keep = Keep::yes) {
    bool asked = false;
    cache.get({this, area_of(number), false, keep}, [&](const HeightBuffer& cells) {
      fill_cells(std::get<View<float>>(cells), static_cast<float>(number));
      return asked = true;
    });
    return asked;
  }

  BlockCache cache;
};

TEST(BlockCache, DropsTheBlockThatWasUsedLongestAgo) {
  NumberedBlocks blocks(2);
  EXPECT_TRUE(blocks.reads(0) && blocks.reads(1) && !blocks.reads(0) && blocks.reads(2));
  EXPECT_FALSE(blocks.reads(0));
  EXPECT_TRUE(blocks.reads(1));
  EXPECT_LE(blocks.cache.kept_bytes(), 2 * ((256 << 10) + 1000));
}

TEST(BlockCache, ABlockThatIsKeptOnlyIfThereIsRoomDisplacesNoOtherAndGoesFirst) {
  NumberedBlocks blocks(2);
  EXPECT_TRUE(blocks.reads(0) && blocks.reads(1, Keep::if_room) && blocks.reads(2, Keep::if_room));
  EXPECT_TRUE(blocks.reads(2, Keep::if_room) && !blocks.reads(1, Keep::if_room));
  EXPECT_TRUE(blocks.reads(3) && !blocks.reads(0) && blocks.reads(1, Keep::no));
}

TEST(BlockCache, CopiesWhatItHasAndNamesTheRest) {
  NumberedBlocks blocks(4);
  EXPECT_TRUE(blocks.reads(1) && blocks.reads(2));
  Raster<float> cells({600, 2}, -1);
  EXPECT_THAT(blocks.cache.copy(&blocks, {500, 254, 600, 2}, cells.view()),
              ::testing::ElementsAre(Rect{768, 254, 332, 2}));
  EXPECT_EQ(std::tuple(cells.at(11, 1), cells.at(12, 0), cells.at(268, 0)), std::tuple(1, 2, -1));
  EXPECT_EQ(blocks.cache.copy(&cells, {500, 254, 600, 2}, cells.view()).front().width, 600);
  blocks.cache.forget(&blocks);
  EXPECT_EQ(blocks.cache.kept_bytes(), 0);
}

TEST(BlockCache, ThreadsShareOneReadingAndAFailedOneIsTriedAgain) {
  NumberedBlocks blocks(4);
  const auto fail = [](const HeightBuffer&) -> bool { throw InputError("planted"); };
  EXPECT_THROW(blocks.cache.get({&blocks, blocks.area_of(0), false, Keep::yes}, fail), InputError);
  std::atomic<int> readings = 0;
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int number = 0; number < 4; ++number) readings += blocks.reads(number) ? 1 : 0;
      });
    }
  }
  EXPECT_EQ(readings, 4);
}

}  // namespace
}  // namespace clino::testing
