#include "core/platform/pages.hpp"

#include <sys/mman.h>

#include <memory>
#include <new>

namespace clino {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

}  // namespace

Pages::Pages(Index bytes) {
  const auto length = static_cast<std::size_t>(round_up(std::max<Index>(bytes, 1), granule));
  // The kernel gives huge pages only where they are aligned, so the mapping has room to spare.
  const std::size_t alignment = length >= huge_page ? huge_page : 1;
  std::size_t room = length + alignment - 1;
  void* start = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapping_ = {static_cast<std::byte*>(start), room};
  bytes_ = {static_cast<std::byte*>(std::align(alignment, length, start, room)), length};
  if (length >= huge_page) madvise(start, length, MADV_HUGEPAGE);  // only advice
}

Pages::~Pages() {
  munmap(mapping_.data(), mapping_.size());
}

void prefer_huge_pages(void* first, std::size_t bytes) {
  if (first != nullptr && bytes >= 4 * huge_page &&
      std::align(huge_page, huge_page, first, bytes) != nullptr)
    madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

const char* discard_pages(const char* first, const char* end) {
  void* start = const_cast<char*>(first);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  auto bytes = static_cast<std::size_t>(end - first);
  if (std::align(huge_page, huge_page, start, bytes) == nullptr) return first;
  bytes -= bytes % huge_page;
  madvise(start, bytes, MADV_DONTNEED);
  return static_cast<const char*>(start) + bytes;
}

}  // namespace clino
