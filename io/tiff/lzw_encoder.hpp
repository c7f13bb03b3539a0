#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace clino {

// Encodes TIFF's variant of LZW, about three times as fast as libtiff does on a noisy raster.
//
// Whether a string is in the table is unpredictable, so no branch depends on it. Each look-up then
// has to wait for the one before, so a block is cut into parts that are encoded side by side.
class LzwEncoder {
 public:
  // Returns the stream, which is held in `storage`.
  std::span<const std::byte> compress(std::span<const std::byte> plain,
                                      std::vector<std::byte>& storage);

  // A hash table of strings. An entry holds the code of all but the last byte, that byte, and its
  // own code. A new string replaces any other in its place, which only makes some matches shorter.
  using Table = std::array<std::uint32_t, 1U << 14U>;

 private:
  static constexpr std::size_t parts = 2;

  template <std::size_t Parts>
  std::byte* write(std::span<const std::byte> plain, std::byte* out);

  std::vector<Table> tables_ = std::vector<Table>(parts);
  std::vector<std::uint16_t> codes_;
};

}  // namespace clino
