#include "core/platform/pages.hpp"

#include <new>

#include "core/platform/windows/win32.hpp"

namespace clino {

Pages::Pages(Index bytes) {
  const auto length = static_cast<std::size_t>(round_up(std::max<Index>(bytes, 1), granule));
  void* const start = VirtualAlloc(nullptr, length, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (start == nullptr) throw std::bad_alloc();
  mapping_ = bytes_ = {static_cast<std::byte*>(start), length};
}

Pages::~Pages() {
  VirtualFree(mapping_.data(), 0, MEM_RELEASE);
}

// Windows gives huge pages only to a user who has been granted a special right.
void prefer_huge_pages(void* /*first*/, std::size_t /*bytes*/) {}

// Windows documents no way to discard pages that belong to the heap.
const char* discard_pages(const char* /*first*/, const char* end) {
  return end;
}

}  // namespace clino
