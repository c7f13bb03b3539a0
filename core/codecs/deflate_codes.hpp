#pragma once

#include "core/codecs/huffman_encoder.hpp"

namespace clino::codecs {

// The Huffman codes of a zlib stream that is one DEFLATE block, for the CPU's encoder and the
// GPU's. Call clear(), count every literal and match, and call build(). The functions that write
// then call put(bits, count) with up to 28 bits at a time, the first bit lowest.
class DeflateCodes {
 public:
  // DEFLATE allows 15 bits. With 14, four literals always fit a 64-bit word beside a partial byte.
  static constexpr int longest = 14;

  template <class Team>
  CLINO_TEAMWORK void clear(Team team) {
    literals_.clear(team);
    distances_.clear(team);
    header_.clear(team);
  }

  CLINO_TEAMWORK void count_literal(int byte, std::uint32_t times = 1) {
    fetch_add(literals_.counts[byte], times);
  }

  CLINO_TEAMWORK void count_length(int length, std::uint32_t times = 1) {
    fetch_add(literals_.counts[length_symbol(length)], times);
  }

  CLINO_TEAMWORK void count_distance(int distance, std::uint32_t times = 1) {
    fetch_add(distances_.counts[distance_symbol(distance)], times);
  }

  template <class Team>
  CLINO_TEAMWORK void build(Team team) {
    one(team, [&] { literals_.counts[end_of_block] = 1; });
    literals_.build(team);
    distances_.build(team);
    one(team, [&] { list_lengths([&](int symbol, int, int) { ++header_.counts[symbol]; }); });
    header_.build(team);
  }

  template <class Put>
  CLINO_TEAMWORK void put_header(Put put) const {
    constexpr std::uint32_t zlib_header = 0x0178;
    constexpr std::uint32_t last_block_with_own_codes = 0b101;
    put(zlib_header, 16);
    put(last_block_with_own_codes, 3);
    put(literals_.listed() - first_length, 5);
    put(distances_.listed() - 1, 5);
    int given = header_symbols;
    while (header_.lengths[header_symbol_at(given - 1)] == 0) --given;
    put(given - 4, 4);
    for (int k = 0; k < given; ++k) put(header_.lengths[header_symbol_at(k)], 3);
    list_lengths([&](int symbol, int extra, int extra_bits) {
      put(header_.codes[symbol] | extra << header_.lengths[symbol],
          header_.lengths[symbol] + extra_bits);
    });
  }

  // The symbol is a byte, or end_of_block.
  template <class Put>
  CLINO_TEAMWORK void put_literal(int symbol, Put put) const {
    put(literals_.codes[symbol], literals_.lengths[symbol]);
  }

  template <class Put>
  CLINO_TEAMWORK void put_length(int length, Put put) const {
    const int symbol = length_symbol(length);
    put_in_range(literals_, symbol, length_range(symbol), length, put);
  }

  template <class Put>
  CLINO_TEAMWORK void put_distance(int distance, Put put) const {
    const int symbol = distance_symbol(distance);
    put_in_range(distances_, symbol, distance_range(symbol), distance, put);
  }

 private:
  template <class Code, class Put>
  CLINO_TEAMWORK static void put_in_range(const Code& code, int symbol, Range range, int value,
                                          Put put) {
    put(code.codes[symbol] | (value - range.base) << code.lengths[symbol],
        code.lengths[symbol] + range.extra_bits);
  }

  // Run-length encodes the code lengths for the block's header. Calls put(symbol, value of the
  // extra bits, number of extra bits) for each symbol.
  template <class Put>
  CLINO_TEAMWORK void list_lengths(Put put) const {
    const int literals = literals_.listed();
    const int count = literals + distances_.listed();
    const auto length_at = [&](int k) {
      return k < literals ? literals_.lengths[k] : distances_.lengths[k - literals];
    };
    for (int k = 0; k < count;) {
      const int length = length_at(k);
      const int most = length == 0 ? 138 : k > 0 && length_at(k - 1) == length ? 6 : 1;
      int run = 1;
      while (run < most && k + run < count && length_at(k + run) == length) ++run;
      if (run < 3) {
        put(length, 0, 0);
        ++k;
        continue;
      }
      const int symbol = length > 0 ? repeat_last : run < 11 ? few_zeros : many_zeros;
      put(symbol, run - repeat_range(symbol).base, repeat_range(symbol).extra_bits);
      k += run;
    }
  }

  HuffmanEncoder<literal_symbols, longest> literals_;
  HuffmanEncoder<distance_symbols, longest> distances_;
  HuffmanEncoder<header_symbols, 7> header_;
};

}  // namespace clino::codecs
