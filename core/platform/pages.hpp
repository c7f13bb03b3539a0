#pragma once

#include <cstddef>
#include <span>

#include "core/grid.hpp"

namespace clino {

// Zeroed memory straight from the system, which becomes resident only once it is touched. Huge
// pages are requested, because page faults would otherwise take a tenth of an uncompressed job.
class Pages {
 public:
  static constexpr Index granule = Index{64} << 10;  // a multiple of every usual page size

  explicit Pages(Index bytes);
  ~Pages();
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> mapping_;
  std::span<std::byte> bytes_;
};

// Asks for huge pages for memory of any origin that has not been touched yet. It is only a hint.
void prefer_huge_pages(void* first, std::size_t bytes);

// Gives the system back the whole pages within memory of any origin, whose contents are no longer
// needed. Returns the start of the part that is left for a later call. It is only a hint.
const char* discard_pages(const char* first, const char* end);

}  // namespace clino
