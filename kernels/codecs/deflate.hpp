#pragma once

// A parallel zlib encoder. A team writes one stream as a single DEFLATE block with dynamic Huffman
// codes. Each member takes a piece of the input and counts the bits that it will write. A prefix
// sum then gives each member its position, and all of them write at once.

#include "kernels/codecs/huffman_encoder.hpp"
#include "kernels/codecs/match_finder.hpp"

namespace clino::codecs {

class TeamDeflater {
 public:
  static constexpr int team_size = 256;

  // The size of output buffer to provide. It allows nine bits for each byte, which is what a code
  // with equal lengths for all symbols would take.
  static constexpr Index room_for(Index plain_bytes) {
    return round_up(plain_bytes + plain_bytes / 8 + 1024, 256);
  }

  // Compresses `text` into `out`. `tokens` is scratch memory with an element for each input byte.
  // `out` must be word-aligned, must hold room_for(text.size) bytes, and may be the input buffer
  // itself. Returns the stream's size, or `declined` if the stream would not fit.
  template <class Team>
  CLINO_TEAMWORK int encode(Team team, const PlainText& text, Token* tokens, Byte* out) {
    const std::uint32_t checksum = adler32(team, text.bytes, text.size);
    finder_.survey(team, text, tokens);

    // A piece's size is a multiple of the longest match, because flat ground compresses to nothing
    // but matches of that length.
    const auto piece = static_cast<int>(round_up(ceil_div(text.size, team_size), longest_match));
    const auto end_of = [&](int member) { return std::min((member + 1) * piece, text.size); };
    literals_.clear(team);
    distances_.clear(team);
    team.each([&](int member) {
      if (member == 0) fetch_add(literals_.counts[end_of_block], 1);
      finder_.choose(
          text, member * piece, end_of(member), tokens,
          [&](int byte) { fetch_add(literals_.counts[byte], 1); },
          [&](int length, int distance) {
            fetch_add(literals_.counts[length_symbol(length)], 1);
            fetch_add(distances_.counts[distance_symbol(distance)], 1);
          });
    });
    literals_.build(team);
    distances_.build(team);
    header_.clear(team);
    one(team, [&] { list_lengths([&](int symbol, int, int) { ++header_.counts[symbol]; }); });
    header_.build(team);

    const auto spell = [&](int member, auto put) {
      if (member == 0) emit_header(put);
      emit_tokens(tokens, member * piece, end_of(member), put);
      if (member == team_size - 1)
        put(literals_.codes[end_of_block], literals_.lengths[end_of_block]);
    };
    const std::uint64_t bits = team.scan(
        [&](int member) {
          std::uint32_t own = 0;
          spell(member, [&](std::uint32_t, int count) { own += count; });
          return own;
        },
        Plus(),
        [&](int member, std::uint64_t before, std::uint64_t) { first_bit_[member] = before; });
    const auto size = static_cast<int>((bits + 7) / 8 + 4);
    if (size > room_for(text.size)) return declined;

    auto* words = reinterpret_cast<Word32*>(out);
    parallel_for(team, (size + 3) / 4, [&](int k) { words[k] = 0; });
    team.each([&](int member) {
      BitWriter writer(words, first_bit_[member]);
      spell(member, [&](std::uint32_t value, int count) { writer.put(value, count); });
      writer.finish();
    });
    parallel_for(team, 4, [&](int k) { out[size - 1 - k] = checksum >> (8 * k); });
    return size;
  }

 private:
  // Writes one member's bits into zeroed memory. Its first and last words may be shared with
  // neighbouring members, so those two are written with an atomic OR.
  class BitWriter {
   public:
    CLINO_TEAMWORK BitWriter(Word32* words, std::uint32_t first_bit)
        : first_(words + first_bit / 32), next_(first_), count_(static_cast<int>(first_bit % 32)) {}

    CLINO_TEAMWORK void put(std::uint32_t value, int count) {
      held_ |= std::uint64_t{value} << count_;
      count_ += count;
      if (count_ < 32) return;
      const auto word = static_cast<std::uint32_t>(held_);
      next_ == first_ ? atomic_or(*next_, word) : void(*next_ = word);
      ++next_;
      held_ >>= 32U;
      count_ -= 32;
    }

    CLINO_TEAMWORK void finish() {
      if (held_ != 0) atomic_or(*next_, static_cast<std::uint32_t>(held_));
    }

   private:
    Word32* first_;
    Word32* next_;
    std::uint64_t held_ = 0;
    int count_;
  };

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

  template <class Put>
  CLINO_TEAMWORK void emit_header(Put put) const {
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

  template <class Put>
  CLINO_TEAMWORK void emit_tokens(const Token* tokens, int at, int end, Put put) const {
    const auto in_range = [&](const auto& code, int symbol, Range range, int value) {
      put(code.codes[symbol] | (value - range.base) << code.lengths[symbol],
          code.lengths[symbol] + range.extra_bits);
    };
    while (at < end) {
      const int token = tokens[at];
      if (token >= literal_flag) {
        put(literals_.codes[token & 255], literals_.lengths[token & 255]);
        ++at;
        continue;
      }
      const int length = tokens[at + 1];
      const int how_long = length_symbol(length);
      const int how_far = distance_symbol(token + 1);
      in_range(literals_, how_long, length_range(how_long), length);
      in_range(distances_, how_far, distance_range(how_far), token + 1);
      at += length;
    }
  }

  MatchFinder finder_;
  HuffmanEncoder<literal_symbols, longest_code> literals_;
  HuffmanEncoder<distance_symbols, longest_code> distances_;
  HuffmanEncoder<header_symbols, 7> header_;
  std::uint32_t first_bit_[team_size];
};

}  // namespace clino::codecs
