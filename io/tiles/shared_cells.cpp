#include "io/tiles/shared_cells.hpp"

#include "io/area.hpp"
#include "io/tiles/mosaic.hpp"

namespace clino {
namespace {

using Keep = BlockCache::Keep;

// Whether to cache a whole block when a halo needs only part of it. Uncompressed cells are as quick
// to read again as to copy from the cache. Small blocks are cheap to decode again for a halo.
bool is_worth_keeping_whole(const SourceLayout& layout) {
  return layout.compressed.codec != Codec::none && layout.concurrent &&
         std::min(layout.block.width, layout.block.height) >= 256;
}

}  // namespace

bool SharedCells::is_awaited(const Tile* tile) {
  const std::scoped_lock lock(mutex_);
  return awaited_.contains(tile);
}

std::vector<const Tile*> SharedCells::tiles_within_reach(const Rect& area) const {
  std::vector<const Tile*> tiles;
  for (const SourceRect& part : source_rects(area, mosaic_.reach(), mosaic_.layout().extent()))
    std::ranges::copy(mosaic_.tiles_in(part.from), std::back_inserter(tiles));
  return tiles;
}

void SharedCells::await(const Tile& tile) {
  const std::scoped_lock lock(mutex_);
  awaited_.insert(&tile);
}

void SharedCells::finish(const Tile& tile) {
  {
    const std::scoped_lock lock(mutex_);
    awaited_.extract(&tile);
  }
  if (is_awaited(&tile)) return;
  cache_.forget(&tile, Keep::if_room);
  for (const Tile* near : tiles_within_reach(tile.area)) {
    if (std::ranges::none_of(tiles_within_reach(near->area),
                             [&](const Tile* one) { return is_awaited(one); }))
      cache_.forget(near);
  }
}

bool SharedCells::read_own(const Tile& tile, const Rect& area, const HeightBuffer& cells,
                           const ReadFile& read) {
  if (!cache_.copy(&tile, area, cells).empty() && !read(area, cells)) return false;
  for (const Tile* other : tiles_within_reach(area)) {
    if (other == &tile || !is_awaited(other)) continue;
    for (const SourceRect& needed :
         source_rects(other->area, mosaic_.reach(), mosaic_.layout().extent())) {
      const Rect rim = intersection(needed.from, area);
      if (rim.empty()) continue;
      cache_.get({&tile, rim, tile.layout.is_double, Keep::yes}, [&](const HeightBuffer& kept) {
        std::visit(
            [&]<class Height>(View<Height> to) {
              copy_overlap(std::get<View<Height>>(cells), area, to, rim);
            },
            kept);
        return true;
      });
    }
  }
  return true;
}

void SharedCells::read_halo(const Tile& tile, const Rect& area, const Rect& wanted,
                            const HeightBuffer& cells, const ReadFile& read) {
  const Rect missing = bounding(cache_.copy(&tile, area, cells));
  if (missing.empty()) return;
  const SourceLayout& layout = tile.layout;
  const Size size = tile.area.size();
  const Tiling blocks{size, layout.concurrent ? repeated(layout.block, 256, 1 << 16, size) : size};
  const auto cached = [&](const Rect& part, Keep keep, const ReadFile& fill) {
    return cache_.get({&tile, part, layout.is_double, keep},
                      [&](const HeightBuffer& to) { return fill(part, to); });
  };
  blocks.for_each_in(missing.moved(-tile.area.x, -tile.area.y), [&](Index column, Index row) {
    const Rect block = blocks.at(column, row).moved(tile.area.x, tile.area.y);
    const auto read_part = [&](const Rect& part, const HeightBuffer& to) {
      if (part == block || !is_worth_keeping_whole(layout) || !is_awaited(&tile))
        return read(part, to);
      cached(block, Keep::if_room, read)->copy_to(part, to);
      return true;
    };
    cached(intersection(block, wanted), Keep::yes, read_part)->copy_to(area, cells);
  });
}

}  // namespace clino
