#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "core/pipeline/buffer_pool.hpp"
#include "core/pipeline/source.hpp"

namespace clino {

// The decoded heights of one rectangle of a raster.
class Block {
 public:
  [[nodiscard]] const Rect& area() const { return area_; }

  // Whether the block is known to be void, so that its cells did not have to be read.
  [[nodiscard]] bool is_void() const { return is_void_; }

  [[nodiscard]] const HeightBuffer& cells() const { return cells_; }  // unset if it is void

  // Copies the block's overlap with `area` into `cells`, which is the buffer for all of `area`.
  void copy_to(const Rect& area, const HeightBuffer& cells) const;

 private:
  friend class BlockCache;

  Rect area_;
  bool is_void_ = false;
  HeightBuffer cells_;
  std::shared_ptr<const void> memory_;
  std::mutex reading_;
  std::atomic<bool> is_read_ = false;
};

// Holds all the decoded heights that a window or its halo is gathered from. A block lives while
// someone holds a pointer to it. Beyond that, the cache keeps blocks up to a budget in bytes, and
// evicts the least recently used. Any thread may use the cache, which must outlive its blocks.
class BlockCache {
 public:
  // Whether a block stays in the cache once nobody holds it.
  enum class Keep {
    no,
    if_room,  // the block evicts no other, and is the first to be evicted
    yes,
  };

  struct Request {
    const void* raster;  // any address that identifies the raster
    Rect area;
    bool is_double;
    Keep keep;
    Index room = 0;  // the least buffer size in bytes; buffers of one size are easier to reuse
  };

  // Fills the cells, or returns false if they are all void.
  using Reader = std::function<bool(const HeightBuffer& cells)>;

  explicit BlockCache(Index budget = 0) : budget_(budget) {}
  void set_budget(Index bytes);

  // Returns the block of exactly the requested area, and calls `read` if it is not cached. Another
  // thread that wants the same cached block meanwhile waits for that read.
  std::shared_ptr<const Block> get(const Request& request, const Reader& read);

  // Fills as much of `area` as the cached blocks hold, and returns the parts that are missing.
  std::vector<Rect> copy(const void* raster, const Rect& area, const HeightBuffer& cells);

  // Drops those of a raster's blocks that were requested with a Keep of at most `up_to`.
  void forget(const void* raster, Keep up_to = Keep::yes);

  // Whether the block of exactly that area has been read and is kept.
  [[nodiscard]] bool has(const void* raster, const Rect& area) const;
  [[nodiscard]] Index kept_bytes() const;

 private:
  using Key = std::tuple<std::uintptr_t, Index, Index, Index, Index>;  // raster, y, x and size
  struct Entry {
    Key key;
    Keep keep;
    Index bytes;
    std::shared_ptr<Block> block;
  };
  using Entries = std::list<Entry>;

  std::shared_ptr<Block> find_or_add(const Request& request);
  void drop(Entries::iterator entry);
  void make_room(Index bytes);

  BufferPool buffers_;
  mutable std::mutex mutex_;
  Index budget_;
  Index kept_bytes_ = 0;
  Index tallest_ = 0;  // the greatest block height, which bounds the search for overlaps
  Entries by_use_;     // in order of eviction
  std::map<Key, Entries::iterator> by_place_;
};

}  // namespace clino
