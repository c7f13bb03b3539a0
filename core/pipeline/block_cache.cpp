#include "core/pipeline/block_cache.hpp"

#include <ranges>

namespace clino {
namespace {

constexpr Index bookkeeping_bytes = 320;  // for each block that is kept

std::uintptr_t number_of(const void* raster) {
  return reinterpret_cast<std::uintptr_t>(raster);
}

}  // namespace

void Block::copy_to(const Rect& area, const HeightBuffer& cells) const {
  const Rect common = intersection(area_, area);
  if (common.empty()) return;
  std::visit(
      [&]<class Height>(View<Height> to) {
        if (is_void_)
          return fill_cells(to.part(common.moved(-area.x, -area.y)), not_a_number<Height>);
        copy_overlap(std::get<View<Height>>(cells_), area_, to, area);
      },
      cells);
}

void BlockCache::drop(Entries::iterator entry) {
  kept_bytes_ -= entry->bytes;
  by_place_.erase(entry->key);
  by_use_.erase(entry);
}

void BlockCache::make_room(Index bytes) {
  while (!by_use_.empty() && kept_bytes_ + bytes > budget_) drop(by_use_.begin());
}

void BlockCache::set_budget(Index bytes) {
  const std::scoped_lock lock(mutex_);
  budget_ = bytes;
  make_room(0);
}

bool BlockCache::has(const void* raster, const Rect& area) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_place_.find({number_of(raster), area.y, area.x, area.height, area.width});
  return found != by_place_.end() && found->second->block->is_read_;
}

Index BlockCache::kept_bytes() const {
  const std::scoped_lock lock(mutex_);
  return kept_bytes_;
}

std::shared_ptr<Block> BlockCache::find_or_add(const Request& request) {
  const Rect& area = request.area;
  const Key key{number_of(request.raster), area.y, area.x, area.height, area.width};
  const std::scoped_lock lock(mutex_);
  if (const auto found = by_place_.find(key); found != by_place_.end()) {
    if (request.keep == Keep::yes) by_use_.splice(by_use_.end(), by_use_, found->second);
    return found->second->block;
  }

  auto block = std::make_shared<Block>();
  block->area_ = area;
  Index bytes = std::max<Index>(
      request.room, area.cells() * (request.is_double ? sizeof(double) : sizeof(float)));
  // Evict before allocating, so that an evicted block's buffer can be reused for the new block.
  if (request.keep == Keep::yes && bytes + bookkeeping_bytes <= budget_)
    make_room(bytes + bookkeeping_bytes);
  void* first = nullptr;
  if (bytes < Pages::granule) {
    const std::shared_ptr<double[]> memory =
        std::make_unique_for_overwrite<double[]>(ceil_div(bytes, sizeof(double)));
    first = memory.get();
    block->memory_ = memory;
  } else {
    const BufferPool::Buffer memory = buffers_.take(bytes);
    first = memory->data();
    bytes = std::ssize(*memory);
    block->memory_ = memory;
  }
  block->cells_ = request.is_double
                      ? HeightBuffer(dense_view(static_cast<double*>(first), area.size()))
                      : dense_view(static_cast<float*>(first), area.size());

  bytes += bookkeeping_bytes;
  if (request.keep == Keep::yes && bytes <= budget_) make_room(bytes);
  if (request.keep == Keep::no || kept_bytes_ + bytes > budget_) return block;
  by_place_[key] = by_use_.insert(request.keep == Keep::yes ? by_use_.end() : by_use_.begin(),
                                  {key, request.keep, bytes, block});
  kept_bytes_ += bytes;
  tallest_ = std::max(tallest_, area.height);
  return block;
}

// If `read` throws, the block stays unread, so the next thread that wants it tries again.
std::shared_ptr<const Block> BlockCache::get(const Request& request, const Reader& read) {
  const std::shared_ptr<Block> block = find_or_add(request);
  const std::scoped_lock lock(block->reading_);
  if (!block->is_read_) block->is_void_ = !read(block->cells_);
  block->is_read_ = true;
  return block;
}

std::vector<Rect> BlockCache::copy(const void* raster, const Rect& area,
                                   const HeightBuffer& cells) {
  std::vector<std::shared_ptr<const Block>> blocks;
  {
    const std::scoped_lock lock(mutex_);
    const auto from_row = [&](Index y) {
      return by_place_.lower_bound({number_of(raster), y, INT64_MIN, 0, 0});
    };
    for (const auto& [key, entry] :
         std::ranges::subrange(from_row(area.y - tallest_), from_row(area.bottom()))) {
      if (entry->block->is_read_ && !intersection(entry->block->area(), area).empty())
        blocks.push_back(entry->block);
    }
  }
  std::vector<Rect> missing{area};
  for (const auto& block : blocks) {
    block->copy_to(area, cells);
    missing = without(missing, block->area());
  }
  return missing;
}

void BlockCache::forget(const void* raster, Keep up_to) {
  const std::scoped_lock lock(mutex_);
  auto next = by_place_.lower_bound({number_of(raster), INT64_MIN, 0, 0, 0});
  while (next != by_place_.end() && std::get<0>(next->first) == number_of(raster)) {
    if (const Entries::iterator entry = next++->second; entry->keep <= up_to) drop(entry);
  }
}

}  // namespace clino
