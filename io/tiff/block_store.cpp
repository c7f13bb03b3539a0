#include "io/tiff/block_store.hpp"

#include "core/parallel.hpp"
#include "core/text.hpp"

namespace clino {

BlockStore::Place BlockStore::put(std::span<const std::byte> bytes) {
  if (bytes.empty()) return {};
  std::unique_lock lock(mutex_);
  if (idle_.empty()) {
    idle_.push_back(&files_.emplace_back(
        staged_.scratch() / fmt::format("blocks-{}", files_.size()), staged_.output()));
  }
  const Place place{idle_.back(), idle_.back()->size(), bytes.size()};
  idle_.pop_back();
  lock.unlock();
  place.file->append(bytes);
  lock.lock();
  idle_.push_back(place.file);
  return place;
}

void BlockStore::get(const Place& place, std::span<std::byte> into) {
  if (place.size > 0) place.file->read_exactly(place.offset, into);
}

void BlockStore::clear(int threads) {
  // Truncates to one byte and not to zero, since ext4 flushes a file that was truncated to zero as
  // soon as it is closed.
  const Worker shrink = [&](Index k, const Progress& /*keep_going*/) { files_[k].truncate(1); };
  for_each_item(std::ssize(files_), threads, [&] { return Worker(shrink); }, {});
}

}  // namespace clino
