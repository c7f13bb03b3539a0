#pragma once

#include <deque>
#include <mutex>

#include "core/platform/file.hpp"
#include "io/publish/staged_file.hpp"

namespace clino {

// Holds encoded blocks in scratch files. Linux serialises writes to a file, so there is one file
// for each thread that is writing at the same time. put() and get() are thread-safe.
class BlockStore {
 public:
  struct Place {
    File* file = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  explicit BlockStore(const StagedFile& staged) : staged_(staged) {}

  Place put(std::span<const std::byte> bytes);

  // Reads the bytes at `place`. `into` must have exactly `place.size` bytes.
  static void get(const Place& place, std::span<std::byte> into);

  // Frees the disk space. For gigabytes, that is slow enough to be worth doing on several threads.
  void clear(int threads);

 private:
  const StagedFile& staged_;
  std::mutex mutex_;
  std::deque<File> files_;
  std::vector<File*> idle_;
};

}  // namespace clino
