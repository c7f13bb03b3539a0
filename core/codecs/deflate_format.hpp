#pragma once

// Constants and functions of the zlib (RFC 1950) and DEFLATE (RFC 1951) formats, shared by the
// decoder and the encoder.

#include "core/codecs/bits.hpp"

namespace clino::codecs {

inline constexpr int end_of_block = 256;
inline constexpr int first_length = 257;
inline constexpr int literal_symbols = 286;  // 256 literals, end-of-block, and the match lengths
inline constexpr int distance_symbols = 30;
inline constexpr int header_symbols = 19;
inline constexpr int longest_code = 15;
inline constexpr int shortest_match = 3;
inline constexpr int longest_match = 258;
inline constexpr int farthest_match = 1 << 15;

// Describes one uncompressed byte. With `literal_flag` set, the low 8 bits are the byte's value.
// Otherwise the byte is a copy of an earlier one, and the token is the distance back, minus 1.
using Token = std::uint16_t;
inline constexpr Token literal_flag = 0x8000;

// The values that a length, distance or repeat symbol stands for: `base` plus the number held in
// the extra bits that follow the symbol.
struct Range {
  int base;
  int extra_bits;
};

CLINO_TEAMWORK Range length_range(int symbol) {
  const int k = symbol - first_length;
  if (k < 8 || k == 28) return {k < 8 ? shortest_match + k : longest_match, 0};
  return {shortest_match + ((4 + (k & 3)) << ((k >> 2) - 1)), (k >> 2) - 1};
}

CLINO_TEAMWORK Range distance_range(int symbol) {
  if (symbol < 4) return {1 + symbol, 0};
  return {1 + ((2 + (symbol & 1)) << ((symbol >> 1) - 1)), (symbol >> 1) - 1};
}

CLINO_TEAMWORK int length_symbol(int length) {
  const int k = length - shortest_match;
  if (k < 8 || length == longest_match) return first_length + (k < 8 ? k : 28);
  const int extra_bits = highest_bit(k) - 2;
  return first_length + 4 * extra_bits + (k >> extra_bits);
}

CLINO_TEAMWORK int distance_symbol(int distance) {
  const int k = distance - 1;
  if (k < 4) return k;
  const int extra_bits = highest_bit(k) - 1;
  return 2 * extra_bits + (k >> extra_bits);
}

// Run-length symbols for the code lengths in a block's header. The first repeats the previous
// length, and the other two give runs of zeros.
inline constexpr int repeat_last = 16;
inline constexpr int few_zeros = 17;
inline constexpr int many_zeros = 18;

CLINO_TEAMWORK Range repeat_range(int symbol) {
  return symbol == many_zeros ? Range{11, 7} : Range{3, symbol == few_zeros ? 3 : 2};
}

// Returns the symbol at `place` in the fixed order in which a header lists the lengths of the
// code-length alphabet: 16, 17, 18, 0, 8, 7, 9 and so on.
CLINO_TEAMWORK int header_symbol_at(int place) {
  if (place < 4) return place < 3 ? repeat_last + place : 0;
  return place % 2 == 0 ? 6 + place / 2 : 9 - place / 2;
}

// Returns the Adler-32 checksum. `bytes` must be word-aligned, and `size` at most 2^26.
template <class Team>
CLINO_TEAMWORK std::uint32_t adler32(Team team, const Byte* bytes, int size) {
  constexpr std::uint32_t modulus = 65521;
  const std::uint64_t both = total(team, [&](int member) {
    std::uint64_t sum = 0;
    std::uint64_t weighted = 0;  // a byte counts once for itself and once for each after it
    for (int at = 4 * member; at < size; at += 4 * Team::size) {
      const std::uint64_t word = at + 4 <= size ? *reinterpret_cast<const Word32*>(bytes + at)
                                                : little_endian(bytes + at, size - at);
      for (int k = 0; k < 4; ++k) {
        const std::uint32_t byte = word >> (8 * k) & 255U;
        sum += byte;
        weighted += std::uint64_t{byte} * static_cast<std::uint32_t>(size - at - k);
      }
    }
    return (weighted % modulus) << 32U | sum % modulus;
  });
  return ((both >> 32U) + size) % modulus << 16U | (static_cast<std::uint32_t>(both) + 1) % modulus;
}

}  // namespace clino::codecs
