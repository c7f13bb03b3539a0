// The edges that a mosaic keeps for its tiles' neighbours.

#include "io/tiles/edge_cache.hpp"

#include <gtest/gtest.h>

#include "tests/support/compute.hpp"

namespace clino::testing {
namespace {

// Each cell's height tells where it is.
Raster<double> heights_of(const Rect& area) {
  return tabulate<double>(area.size(),
                          [&](Index x, Index y) { return area.x + x + 1e6 * (area.y + y); });
}

void keep(EdgeCache& edges, const Tile& tile, const Rect& area) {
  Raster<double> heights = heights_of(area);
  edges.keep(tile, area, heights.view());
}

bool recalls(EdgeCache& edges, const Tile& tile, const Rect& area) {
  Raster<double> found(area.size(), -1);
  const Rect missing = edges.recall(tile, area, found.view());
  copy_overlap(heights_of(missing).view(), missing, found.view(), area);
  EXPECT_EQ(found.cells, heights_of(area).cells);
  return missing.empty();
}

TEST(EdgeCache, RecallsATilesFirstLinesOnceAllOfThemHasBeenRead) {
  const Tile tile{.area = {100, 200, 30, 20}};
  const Rect left{100, 200, 1, 20};
  EdgeCache edges;
  keep(edges, tile, {100, 200, 30, 12});
  EXPECT_TRUE(recalls(edges, tile, {100, 203, 1, 9}));
  EXPECT_FALSE(recalls(edges, tile, left));
  EXPECT_EQ(edges.recall(tile, left, Raster<double>(left.size()).view()), (Rect{100, 212, 1, 8}));

  keep(edges, tile, {100, 212, 30, 8});
  EXPECT_TRUE(recalls(edges, tile, left));
  EXPECT_TRUE(recalls(edges, tile, {100, 200, 30, 1}));
  EXPECT_TRUE(recalls(edges, tile, {129, 200, 1, 20}));
  EXPECT_FALSE(recalls(edges, tile, {100, 201, 30, 1}));
  EXPECT_FALSE(recalls(edges, Tile{.area = tile.area}, left));
}

TEST(EdgeCache, ALineIsReadAsFarAsItsBlocksGoAndKept) {
  const Tile tile{.area = {100, 200, 30, 20}, .layout = {.block = {16, 8}}};
  EdgeCache edges;
  EXPECT_EQ(edges.lengthened(tile, {129, 205, 1, 7}, {129, 209, 1, 3}), (Rect{129, 208, 1, 8}));
  const Rect row{115, 219, 2, 1};
  EXPECT_EQ(edges.lengthened(tile, row, row), (Rect{100, 219, 30, 1}));
  EXPECT_EQ(edges.lengthened(tile, row, {116, 219, 1, 1}), (Rect{116, 219, 14, 1}));
  keep(edges, tile, {129, 208, 1, 8});
  EXPECT_TRUE(recalls(edges, tile, {129, 212, 1, 4}));
}

TEST(EdgeCache, TheOldestMakeRoom) {
  const Index width = EdgeCache::most_bytes / 5 / Index{sizeof(double)};
  const std::vector<Tile> tiles(6, {.area = {0, 0, width, 2}});
  EdgeCache edges;
  for (const Tile& tile : tiles) keep(edges, tile, tile.area);
  for (std::size_t k = 0; k < tiles.size(); ++k)
    EXPECT_EQ(recalls(edges, tiles[k], {0, 0, width, 1}), k >= 2) << k;
}

}  // namespace
}  // namespace clino::testing
