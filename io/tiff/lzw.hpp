#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/codecs/lzw_format.hpp"

namespace clino {

// Decodes TIFF's variant of LZW. The code table is larger than many strips are, so one decoder is
// reused for all the blocks of a file.
class LzwDecoder {
 public:
  LzwDecoder();

  // Decodes until `plain` is full. Returns false if the stream ends sooner, is damaged, or is of an
  // unusual kind.
  [[nodiscard]] bool decode(std::span<const std::byte> stream, std::span<std::byte> plain);

 private:
  static constexpr unsigned widest = lzw::widest;

  bool read_codes(std::span<const std::byte> stream, std::size_t& bit);
  std::span<std::byte> write_strings(std::span<std::byte> room);

  // The code table. Each code that is read adds an entry, which is that code's string followed by
  // the first byte of the next code's string.
  std::array<const std::byte*, 1U << widest> starts_{};
  std::array<std::uint16_t, 1U << widest> lengths_{};
  std::array<std::uint16_t, 1U << widest> codes_{};  // the code that added each entry
  std::size_t end_ = 0;
};

}  // namespace clino
