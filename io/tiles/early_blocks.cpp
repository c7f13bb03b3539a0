#include "io/tiles/early_blocks.hpp"

namespace clino {
namespace {

// Smaller blocks are read several at a time, and cost a halo little.
bool is_worth_keeping(const SourceLayout& layout) {
  return layout.stored_codec != Codec::none && layout.concurrent &&
         std::min(layout.block.width, layout.block.height) >= 256;
}

}  // namespace

void EarlyBlocks::expect(const std::vector<const Tile*>& tiles, Index bytes) {
  const std::scoped_lock lock(mutex_);
  by_tile_.clear();
  for (const Tile* tile : tiles) {
    if (is_worth_keeping(tile->layout)) by_tile_.try_emplace(tile);
  }
  free_bytes_ = bytes;
}

void EarlyBlocks::forget(const Tile& tile) {
  const std::scoped_lock lock(mutex_);
  if (const auto own = by_tile_.extract(&tile)) {
    for (const Block& block : own.mapped()) free_bytes_ += block.bytes;
  }
}

bool EarlyBlocks::expects(const Tile& tile) {
  const std::scoped_lock lock(mutex_);
  return by_tile_.contains(&tile);
}

void EarlyBlocks::fill(const Tile& tile, const Rect& block,
                       const std::function<bool(const HeightBuffer&)>& read) {
  const Index bytes = block.cells() * tile.layout.cell_bytes();
  const auto is_wanted = [&] {
    const auto own = by_tile_.find(&tile);
    return own != by_tile_.end() && bytes <= free_bytes_ &&
           std::ranges::count(own->second, block, &Block::area) == 0;
  };
  if (const std::scoped_lock lock(mutex_); !is_wanted()) return;
  std::shared_ptr<std::byte[]> memory = std::make_unique_for_overwrite<std::byte[]>(bytes);
  const auto as = [&]<class Height>(Height* first) {
    return HeightBuffer(dense_view(first, block.size()));
  };
  if (!read(tile.layout.wide ? as(reinterpret_cast<double*>(memory.get()))
                             : as(reinterpret_cast<float*>(memory.get()))))
    return;
  const std::scoped_lock lock(mutex_);
  if (!is_wanted()) return;
  free_bytes_ -= bytes;
  by_tile_.at(&tile).push_back({block, bytes, std::move(memory)});
}

bool EarlyBlocks::take(const Tile& tile, const Rect& area, const HeightBuffer& cells) {
  std::unique_lock lock(mutex_);
  const auto own = by_tile_.find(&tile);
  if (own == by_tile_.end()) return false;
  const auto found = std::ranges::find_if(
      own->second, [&](const Block& one) { return intersection(one.area, area) == area; });
  if (found == own->second.end()) return false;
  const bool is_whole = found->area == area;
  const Block block = is_whole ? std::move(*found) : *found;
  if (is_whole) {
    free_bytes_ += block.bytes;
    own->second.erase(found);
  }
  lock.unlock();
  std::visit(
      [&]<class Height>(View<Height> to) {
        const auto* first = reinterpret_cast<const Height*>(block.memory.get());
        copy_overlap(dense_view(first, block.area.size()), block.area, to, area);
      },
      cells);
  return true;
}

}  // namespace clino
