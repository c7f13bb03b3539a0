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
  // Whole pages. The buffer goes back to the pool with the last copy of this.
  using Buffer = std::shared_ptr<const std::span<std::byte>>;

  // The buffer has at least that many bytes, which hold anything.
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
