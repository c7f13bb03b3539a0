#pragma once

#include <deque>
#include <mutex>

#include "core/platform/file.hpp"
#include "io/publish/staged_file.hpp"

namespace clino {

// Bytes that wait in scratch files. Linux takes one write to a file at a time, so there are as many
// files as there are threads that write at once. Any thread may put and get.
class BlockStore {
 public:
  struct Place {
    File* file = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  explicit BlockStore(const StagedFile& staged) : staged_(staged) {}

  Place put(std::span<const std::byte> bytes);

  // `into` has the place's size.
  static void get(const Place& place, std::span<std::byte> into);

  // Gives back the space, which for gigabytes takes long enough to be worth the threads.
  void clear(int threads);

 private:
  const StagedFile& staged_;
  std::mutex mutex_;
  std::deque<File> files_;
  std::vector<File*> idle_;
};

}  // namespace clino
