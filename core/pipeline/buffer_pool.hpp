#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "core/platform/pages.hpp"

namespace clino {

// Lends large buffers and takes them back for reuse, since touching fresh memory costs a page
// fault for each page. Any thread may use it. It must outlive the buffers that it has lent.
class BufferPool {
 public:
  // A buffer is whole pages. It returns to the pool when its last pointer is destroyed.
  using Buffer = std::shared_ptr<const std::span<std::byte>>;

  // Returns a buffer of at least `bytes` bytes, whose contents are unspecified.
  Buffer take(Index bytes);

 private:
  struct Piece {
    std::span<std::byte> bytes;
    std::shared_ptr<Pages> slab;
  };

  Piece cut(Index bytes);

  std::mutex mutex_;
  std::multimap<Index, Piece> idle_;  // by size
  Piece uncut_;                       // the rest of the newest slab
};

}  // namespace clino
