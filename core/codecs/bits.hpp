#pragma once

// Helpers for streams of bytes and bits, shared by all the codecs.

#include "core/team.hpp"

namespace clino::codecs {

using namespace teams;

using Byte = std::uint8_t;

#ifdef __CUDACC__
CLINO_TEAMWORK std::uint32_t reversed(std::uint32_t bits) {
  return __brev(bits);
}
CLINO_TEAMWORK int highest_bit(std::uint32_t bits) {
  return 31 - __clz(static_cast<int>(bits));
}
#else
inline std::uint32_t reversed(std::uint32_t bits) {
  bits = (bits & 0x55555555U) << 1U | (bits >> 1U & 0x55555555U);
  bits = (bits & 0x33333333U) << 2U | (bits >> 2U & 0x33333333U);
  return __builtin_bswap32((bits & 0x0F0F0F0FU) << 4U | (bits >> 4U & 0x0F0F0F0FU));
}
inline int highest_bit(std::uint32_t bits) {
  return 31 - __builtin_clz(bits);
}
#endif

// A word of memory that is also read as bytes.
using Word32 __attribute__((may_alias)) = std::uint32_t;

CLINO_TEAMWORK std::uint32_t low_bits(std::uint32_t bits, int count) {
  return bits & ((1U << count) - 1);
}

// Returns the 32 bits that start at position `bit`. It always reads the word after the one that
// holds that position, so that word must exist.
CLINO_TEAMWORK std::uint32_t bits_at(const Word32* words, std::uint32_t bit) {
  const std::uint64_t both = std::uint64_t{words[bit / 32 + 1]} << 32U | words[bit / 32];
  return static_cast<std::uint32_t>(both >> (bit % 32));
}

CLINO_TEAMWORK std::uint64_t little_endian(const Byte* bytes, int count) {
  std::uint64_t value = 0;
  for (int k = 0; k < count; ++k) value |= std::uint64_t{bytes[k]} << (8 * k);
  return value;
}

// A compressed stream, and the buffer of `room` bytes that it is decoded into.
struct Stream {
  const Byte* stored;  // must lie in memory that may be read in whole, aligned words
  int stored_size;
  Byte* plain;  // the output; word-aligned
  int room;
};

// A decoder returns this instead of a size if the stream is damaged, does not fit the buffer, or
// uses an unsupported feature. The CPU's codecs then take over the window.
inline constexpr int declined = -1;

}  // namespace clino::codecs
