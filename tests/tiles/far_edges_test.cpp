// The edges that a mosaic keeps for its tiles' neighbours.

#include "io/tiles/far_edges.hpp"

#include <gtest/gtest.h>

#include "tests/support/compute.hpp"

namespace clino::testing {
namespace {

// Each cell's height tells where it is.
Raster<double> heights_of(const Rect& area) {
  return tabulate<double>(area.size(),
                          [&](Index x, Index y) { return area.x + x + 1e6 * (area.y + y); });
}

void keep(FarEdges& edges, const Tile& tile, const Rect& area) {
  Raster<double> heights = heights_of(area);
  edges.keep(tile, area, heights.view());
}

bool recalls(FarEdges& edges, const Tile& tile, const Rect& area) {
  const Raster<double> untouched(area.size(), -1);
  Raster<double> found = untouched;
  const bool known = edges.recall(tile, area, found.view());
  EXPECT_EQ(found.cells, known ? heights_of(area).cells : untouched.cells);
  return known;
}

TEST(FarEdges, AreRecalledOnceAllOfThemHasBeenRead) {
  const Tile tile{.area = {100, 200, 30, 20}};
  const Rect right{129, 200, 1, 20};
  FarEdges edges;
  keep(edges, tile, {100, 200, 30, 12});
  EXPECT_TRUE(recalls(edges, tile, {129, 203, 1, 9}));
  EXPECT_FALSE(recalls(edges, tile, right));

  keep(edges, tile, {100, 212, 30, 8});
  EXPECT_TRUE(recalls(edges, tile, right));
  EXPECT_TRUE(recalls(edges, tile, {100, 219, 30, 1}));
  EXPECT_TRUE(recalls(edges, tile, {129, 219, 1, 1}));
  EXPECT_FALSE(recalls(edges, tile, {100, 218, 30, 1}));
  EXPECT_FALSE(recalls(edges, Tile{.area = tile.area}, right));
}

TEST(FarEdges, TheOldestMakeRoom) {
  const Index width = FarEdges::most_bytes / 5 / Index{sizeof(double)};
  const std::vector<Tile> tiles(6, {.area = {0, 0, width, 2}});
  FarEdges edges;
  for (const Tile& tile : tiles) keep(edges, tile, tile.area);
  for (std::size_t k = 0; k < tiles.size(); ++k)
    EXPECT_EQ(recalls(edges, tiles[k], {0, 1, width, 1}), k >= 2) << k;
}

}  // namespace
}  // namespace clino::testing
