#pragma once

// A parallel zlib encoder. A team writes one stream as a single DEFLATE block with dynamic Huffman
// codes. Each member takes a piece of the input and counts the bits that it will write. A prefix
// sum then gives each member its position, and all of them write at once.

#include "core/codecs/deflate_codes.hpp"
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
    codes_.clear(team);
    team.each([&](int member) {
      finder_.choose(
          text, member * piece, end_of(member), tokens,
          [&](int byte) { codes_.count_literal(byte); },
          [&](int length, int distance) {
            codes_.count_length(length);
            codes_.count_distance(distance);
          });
    });
    codes_.build(team);

    const auto spell = [&](int member, auto put) {
      if (member == 0) codes_.put_header(put);
      emit_tokens(tokens, member * piece, end_of(member), put);
      if (member == team_size - 1) codes_.put_literal(end_of_block, put);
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

  template <class Put>
  CLINO_TEAMWORK void emit_tokens(const Token* tokens, int at, int end, Put put) const {
    while (at < end) {
      const int token = tokens[at];
      if (token >= literal_flag) {
        codes_.put_literal(token & 255, put);
        ++at;
        continue;
      }
      const int length = tokens[at + 1];
      codes_.put_length(length, put);
      codes_.put_distance(token + 1, put);
      at += length;
    }
  }

  MatchFinder finder_;
  DeflateCodes codes_;
  std::uint32_t first_bit_[team_size];
};

}  // namespace clino::codecs
