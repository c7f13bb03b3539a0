#include "core/pipeline/buffer_pool.hpp"

namespace clino {

// Buffers under the size of a huge page share a slab, so that they get huge pages too. The first
// buffer has a slab of its own, because a small job needs no more, and a huge page is slow to
// clear.
BufferPool::Piece BufferPool::cut(Index bytes) {
  constexpr Index huge_page = Index{2} << 20;
  if (bytes >= huge_page || std::ssize(uncut_.bytes) < bytes) {
    const auto slab =
        std::make_shared<Pages>(bytes >= huge_page || !uncut_.slab ? bytes : 4 * huge_page);
    if (bytes >= huge_page) return {slab->bytes(), slab};
    uncut_ = {slab->bytes(), slab};
  }
  Piece piece{uncut_.bytes.first(bytes), uncut_.slab};
  uncut_.bytes = uncut_.bytes.subspan(bytes);
  return piece;
}

BufferPool::Buffer BufferPool::take(Index bytes) {
  bytes = round_up(std::max<Index>(bytes, 1), Pages::granule);
  std::unique_lock lock(mutex_);
  std::unique_ptr<Piece> piece;
  // Among idle buffers of the best size, the last one returned is most likely in a core's cache.
  if (const auto fitting = idle_.lower_bound(bytes); fitting != idle_.end()) {
    piece = std::make_unique<Piece>(
        std::move(idle_.extract(std::prev(idle_.upper_bound(fitting->first))).mapped()));
  } else {
    // The new buffer replaces an idle buffer that is too small, so the pool grows only with the
    // number of buffers in use.
    if (!idle_.empty()) idle_.erase(idle_.begin());
    piece = std::make_unique<Piece>(cut(bytes));
  }
  lock.unlock();
  const std::shared_ptr<Piece> lent(piece.release(), [this](Piece* used) {
    const std::unique_ptr<Piece> owner(used);
    const std::scoped_lock again(mutex_);
    idle_.emplace(std::ssize(used->bytes), *used);
  });
  return {lent, &lent->bytes};
}

}  // namespace clino
