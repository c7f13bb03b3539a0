#include "core/platform/pages.hpp"

#include <sys/mman.h>

#include <new>

namespace clino {

Pages::Pages(Index bytes) {
  const auto length = static_cast<std::size_t>(round_up(std::max<Index>(bytes, 1), granule));
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  bytes_ = {static_cast<std::byte*>(start), length};
  madvise(start, length, MADV_HUGEPAGE);  // only advice
}

Pages::~Pages() {
  munmap(bytes_.data(), bytes_.size());
}

}  // namespace clino
