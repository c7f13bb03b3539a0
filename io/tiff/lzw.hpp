#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace clino {

// TIFF's LZW. Its table is larger than many a strip, so one decoder serves for all of them.
class LzwDecoder {
 public:
  LzwDecoder();

  // Decodes until `plain` is full. False if the stream ends sooner, or is damaged or odd.
  [[nodiscard]] bool decode(std::span<const std::byte> stream, std::span<std::byte> plain);

 private:
  static constexpr unsigned widest = 12;

  bool read_codes(std::span<const std::byte> stream, std::size_t& bit);
  std::span<std::byte> write_strings(std::span<std::byte> room);

  // Each code adds an entry: its own string, and the first byte of the next one's.
  std::array<const std::byte*, 1U << widest> starts_{};
  std::array<std::uint16_t, 1U << widest> lengths_{};
  std::array<std::uint16_t, 1U << widest> codes_{};  // that added each entry
  std::size_t end_ = 0;
};

}  // namespace clino
