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

  // Whether it is known to be void without having been read.
  [[nodiscard]] bool is_void() const { return is_void_; }

  // Copies the cells that it shares with `area`, which `cells` holds.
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
// someone holds it. Beyond that, the cache keeps blocks up to a budget in bytes, and drops those
// that were used longest ago. Any thread may use the cache, which must outlive its blocks.
class BlockCache {
 public:
  // How long a block stays once nobody holds it.
  enum class Keep {
    no,
    if_room,  // it displaces no other block, and is the first to go
    yes,
  };

  struct Request {
    const void* raster;  // any address that stands for the raster
    Rect area;
    bool is_double;
    Keep keep;
    Index room = 0;  // in bytes, if a buffer larger than the area needs is easier to reuse
  };

  // Fills the cells, or returns false if they are all void.
  using Reader = std::function<bool(const HeightBuffer& cells)>;

  explicit BlockCache(Index budget = 0) : budget_(budget) {}
  void set_budget(Index bytes);

  // The block of exactly that area. If it is not here, it is read; a thread that wants the same
  // block meanwhile waits for it.
  std::shared_ptr<const Block> get(const Request& request, const Reader& read);

  // Fills as much of an area as the kept blocks hold, and returns the parts that they do not.
  std::vector<Rect> copy(const void* raster, const Rect& area, const HeightBuffer& cells);

  // Drops a raster's blocks that were to be kept for no longer than `up_to`.
  void forget(const void* raster, Keep up_to = Keep::yes);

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
  Index tallest_ = 0;  // of any block, which bounds the search for those that overlap an area
  Entries by_use_;     // the next to go comes first
  std::map<Key, Entries::iterator> by_place_;
};

}  // namespace clino
