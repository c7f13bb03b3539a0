#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/codecs/deflate_codes.hpp"

namespace clino {

// A fast zlib encoder for the blocks of a raster. A general encoder spends its time searching for
// matches that a noisy raster does not have. This one looks only where a raster has them: at the
// previous cell, in the row above, and among earlier cells of the same value.
class Deflater {
 public:
  // `step` is the distance from a byte to the corresponding byte of the next cell.
  Deflater(std::size_t row_bytes, std::size_t step);

  // Returns the stream, which is held in `storage`. `plain` must be under 2 GiB.
  std::span<const std::byte> compress(std::span<const std::byte> plain,
                                      std::vector<std::byte>& storage);

  // The layout of the blocks, and memory that is kept from one to the next.
  struct Work {
    std::size_t row_bytes;
    std::size_t step;
    std::vector<std::uint64_t> like_previous;  // a bit for each byte
    std::vector<std::uint64_t> like_above;
    std::vector<std::uint32_t> latest;  // for each hash, where it was last seen
    std::vector<std::uint16_t> tokens;
    std::vector<std::uint32_t> by_token;  // first how often it occurs, and then its codeword
    codecs::DeflateCodes codes;
  };

 private:
  Work work_;
};

}  // namespace clino
