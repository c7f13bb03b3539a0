#pragma once

#include "core/codecs/deflate_format.hpp"

namespace clino::codecs {

// Decodes one of DEFLATE's canonical Huffman codes. Codewords of up to `FastBits` bits take a
// single table lookup, and longer ones are searched for length by length.
template <int Symbols, int FastBits>
class HuffmanDecoder {
 public:
  struct Found {
    int symbol;  // `Symbols` if the bits match no codeword
    int bits;
  };

  // Builds the tables from each symbol's code length. Returns false unless the lengths describe a
  // complete code, a single one-bit codeword, or an empty code.
  template <class Team>
  CLINO_TEAMWORK bool build(Team team, const Byte* lengths, int symbols) {
    parallel_for(team, longest_code + 1, [&](int length) { count_[length] = 0; });
    parallel_for(team, symbols, [&](int symbol) { fetch_add(count_[lengths[symbol]], 1); });
    one(team, [&] {
      std::uint32_t code = 0;
      std::uint32_t used = 0;
      for (int length = 1; length <= longest_code; ++length) {
        first_code_[length] = code *= 2;
        first_place_[length] = used;
        code += count_[length];
        used += count_[length];
      }
      is_valid_ = code == 1U << longest_code || used == 0 || (used == 1 && count_[1] == 1);
    });
    if (!is_valid_) return false;
    parallel_for(team, symbols, [&](int symbol) {
      const Byte length = lengths[symbol];
      if (length == 0) return;
      std::uint32_t place = first_place_[length];
      for (int earlier = 0; earlier < symbol; ++earlier) place += lengths[earlier] == length;
      by_code_[place] = symbol;
    });
    parallel_for(team, 1 << FastBits, [&](int bits) {
      const Found found = search(bits, 1, FastBits);
      fast_[bits] = found.symbol << 4 | found.bits;
    });
    return true;
  }

  // Decodes the codeword that starts at the lowest bit of `bits`.
  [[nodiscard]] CLINO_TEAMWORK Found find(std::uint32_t bits) const {
    const int entry = fast_[low_bits(bits, FastBits)];
    if ((entry & 15) == 0) return search(bits, FastBits + 1, longest_code);
    return {entry >> 4, entry & 15};
  }

 private:
  [[nodiscard]] CLINO_TEAMWORK Found search(std::uint32_t bits, int shortest, int longest) const {
    const std::uint32_t code = reversed(bits);
    for (int length = shortest; length <= longest; ++length) {
      const std::uint32_t rank = (code >> (32 - length)) - first_code_[length];
      if (rank < count_[length]) return {by_code_[first_place_[length] + rank], length};
    }
    return {Symbols, 0};
  }

  std::uint32_t count_[longest_code + 1];  // this array and the next two are indexed by code length
  std::uint32_t first_code_[longest_code + 1];
  std::uint32_t first_place_[longest_code + 1];
  std::uint16_t by_code_[Symbols];
  std::uint16_t fast_[1 << FastBits];
  bool is_valid_;
};

}  // namespace clino::codecs
