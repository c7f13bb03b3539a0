#pragma once

// A team decodes one zlib stream. Each member takes a stretch of the bits, not knowing where a code
// starts in it. A Huffman decoder that starts wrongly soon falls into step, so each member starts
// again from where the one before it ended, and after a few tries none has to move.

#include "kernels/codecs/huffman_decoder.hpp"

namespace clino::codecs {

class TeamInflater {
 public:
  static constexpr int team_size = 256;

  // Returns the size of the plain text, once its checksum is verified, or else `declined`.
  template <class Team>
  CLINO_TEAMWORK int decode(Team team, const Stream& stream) {
    const Byte* stored = stream.stored;
    if (stream.stored_size < 8) return declined;
    const bool has_dictionary = (stored[1] & 32) != 0;
    if ((stored[0] & 0x8F) != 8 || (stored[0] * 256 + stored[1]) % 31 != 0 || has_dictionary)
      return declined;

    const int skipped = static_cast<int>(reinterpret_cast<std::uintptr_t>(stored) % 4);
    Cursor at{stream, stored - skipped, 8U * (skipped + stream.stored_size - 4),
              8U * (skipped + 2)};
    for (bool last = false; !last;) {
      if (at.bit >= at.end_bit) return declined;
      load(team, at, header_words);
      const std::uint32_t head = bits_at(input_, at.bit % 32);
      const std::uint32_t kind = head >> 1U & 3U;
      last = (head & 1U) != 0;
      const bool good = kind == 0 ? copy_block(team, at)
                                  : kind < 3 && read_codes(team, at, kind == 1) && block(team, at);
      if (!good || at.bit > at.end_bit) return declined;
    }
    const Byte* sum = at.bytes + (at.bit + 7) / 8;
    const std::uint32_t expected = (sum[0] * 256U + sum[1]) << 16U | (sum[2] * 256U + sum[3]);
    return adler32(team, stream.plain, at.written) == expected ? at.written : declined;
  }

 private:
  static constexpr int stretch_words = 17;  // odd, so that members use different memory banks
  static constexpr std::uint32_t stretch_bits = 32 * stretch_words;
  static constexpr int input_words = team_size * stretch_words + 4;
  static constexpr int header_words = 160;  // hold the longest that there can be
  static constexpr int segment = 2048;
  static constexpr int slice = 6 * segment;

  struct Cursor {
    Stream stream;
    const Byte* bytes;      // aligned; bits count from here
    std::uint32_t end_bit;  // leaves room for the checksum
    std::uint32_t bit;
    int written = 0;
  };

  enum class Stop : Byte { none, end, bad_code };

  template <class Team>
  CLINO_TEAMWORK void load(Team team, const Cursor& at, int count) {
    const auto* words = reinterpret_cast<const Word32*>(at.bytes) + at.bit / 32;
    const auto left = static_cast<int>(at.end_bit / 32 + 1 - at.bit / 32);
    spread(team, count, [&](int k) { input_[k] = k < left ? words[k] : 0; });
  }

  template <class Team>
  CLINO_TEAMWORK bool copy_block(Team team, Cursor& at) {
    const std::uint32_t first = (at.bit + 3 + 7) / 8 + 4;
    if (8 * first > at.end_bit) return false;
    const auto size = static_cast<int>(little_endian(at.bytes + first - 4, 2));
    at.bit = 8 * (first + size);
    if (size + little_endian(at.bytes + first - 2, 2) != 0xFFFF || at.bit > at.end_bit ||
        size > at.stream.room - at.written)
      return false;
    spread(team, size, [&](int k) { at.stream.plain[at.written + k] = at.bytes[first + k]; });
    at.written += size;
    return true;
  }

  template <class Team>
  CLINO_TEAMWORK bool read_codes(Team team, Cursor& at, bool fixed) {
    int literals = literal_symbols + 2;  // the fixed codes have two more, which are never used
    int distances = distance_symbols + 2;
    const std::uint32_t start = at.bit % 32 + 3;
    if (fixed) {
      spread(team, literals + distances, [&](int k) {
        lengths_[k] = k >= literals ? 5 : k < 144 || k >= 280 ? 8 : k < 256 ? 9 : 7;
      });
      at.bit += 3;
    } else {
      const std::uint32_t counts = bits_at(input_, start);
      literals = first_length + static_cast<int>(counts & 31U);
      distances = 1 + static_cast<int>(counts >> 5U & 31U);
      const int given = 4 + static_cast<int>(counts >> 10U & 15U);
      spread(team, header_symbols, [&](int k) {
        lengths_[header_symbol_at(k)] = k < given ? bits_at(input_, start + 14 + 3 * k) & 7U : 0;
      });
      if (literals > literal_symbols || distances > distance_symbols ||
          !distances_.build(team, lengths_, header_symbols))
        return false;
      one(team, [&] { end_[0] = read_lengths(start + 14 + 3 * given, literals + distances); });
      if (end_[0] == 0) return false;
      at.bit += end_[0] - at.bit % 32;
    }
    return literals_.build(team, lengths_, literals) &&
           distances_.build(team, lengths_ + literals, distances);
  }

  // By the header's own code, which borrows `distances_`. Returns the bit after them, or else 0.
  CLINO_TEAMWORK std::uint32_t read_lengths(std::uint32_t bit, int count) {
    for (int k = 0; k < count;) {
      const std::uint32_t bits = bits_at(input_, bit);
      const auto [symbol, used] = distances_.find(bits);
      bit += used;
      if (symbol < repeat_last) {
        lengths_[k++] = symbol;
        continue;
      }
      const Range range = repeat_range(symbol);
      const int end = k + range.base + static_cast<int>(low_bits(bits >> used, range.extra_bits));
      if (symbol > many_zeros || end > count || (symbol == repeat_last && k == 0)) return 0;
      for (const Byte length = symbol == repeat_last ? lengths_[k - 1] : 0; k < end; ++k)
        lengths_[k] = length;
      bit += range.extra_bits;
    }
    return bit;
  }

  // Decodes the codes that start in a member's stretch, and leaves `bit` after them.
  template <class Literal, class Match>
  CLINO_TEAMWORK Stop walk(int member, std::uint32_t& bit, Literal literal, Match match) const {
    while (bit < (member + 1) * stretch_bits) {
      std::uint32_t bits = bits_at(input_, bit);
      const auto [symbol, used] = literals_.find(bits);
      bit += used;
      if (symbol < end_of_block) {
        literal(symbol);
        continue;
      }
      if (symbol == end_of_block) return Stop::end;
      if (symbol >= literal_symbols) return Stop::bad_code;
      Range range = length_range(symbol);
      const int length = range.base + static_cast<int>(low_bits(bits >> used, range.extra_bits));
      bit += range.extra_bits;

      bits = bits_at(input_, bit);
      const auto far = distances_.find(bits);
      if (far.symbol >= distance_symbols) return Stop::bad_code;
      range = distance_range(far.symbol);
      bit += far.bits + range.extra_bits;
      match(length, range.base + static_cast<int>(low_bits(bits >> far.bits, range.extra_bits)));
    }
    return Stop::none;
  }

  CLINO_TEAMWORK void measure(int member) {
    std::uint32_t bit = start_[member];
    int size = 0;
    stop_[member] =
        walk(member, bit, [&](int) { ++size; }, [&](int length, int) { size += length; });
    end_[member] = bit;
    size_[member] = size;
  }

  // Returns the last member whose stretch belongs to the block.
  template <class Team>
  CLINO_TEAMWORK int fall_into_step(Team team, std::uint32_t first_bit) {
    team.each([&](int member) {
      start_[member] = member == 0 ? first_bit : member * stretch_bits;
      measure(member);
    });
    for (;;) {
      // The first member that has moved or that ends the block, and which of the two.
      const auto first = total(
          team,
          [&](int member) {
            moved_[member] =
                member > 0 && stop_[member - 1] == Stop::none && start_[member] != end_[member - 1];
            if (moved_[member]) start_[member] = end_[member - 1];
            const bool ends = stop_[member] != Stop::none || member == team_size - 1;
            return moved_[member] || ends ? 2 * (team_size - member) + moved_[member] : 0;
          },
          Larger());
      if (first % 2 == 0) return team_size - static_cast<int>(first / 2);
      team.each([&](int member) {
        if (moved_[member]) measure(member);
      });
    }
  }

  // Those of a member's tokens that fall in the slice, where its first would be at `at`.
  CLINO_TEAMWORK void list_tokens(int member, int at) {
    if (at >= slice || at + size_[member] <= 0) return;
    std::uint32_t bit = start_[member];
    const auto literal = [&](int byte) {
      if (at >= 0 && at < slice) tokens_[at] = literal_flag | byte;
      ++at;
    };
    // A match that overlaps itself points before its start, so that a run is no long chain.
    const auto match = [&](int length, int distance) {
      const int first = at < 0 ? -at : 0;
      const int end = std::min(length, slice - at);
      int back = first < distance ? distance : (first / distance + 1) * distance;
      for (int k = first; k < end; ++k) {
        if (back <= k) back += distance;
        tokens_[at + k] = back - 1;
      }
      at += length;
    };
    walk(member, bit, literal, match);
  }

  // Each byte follows its tokens back, to a literal or to a segment that is written already.
  template <class Team>
  CLINO_TEAMWORK bool write_slice(Team team, Cursor& at, int size) {
    Byte* plain = at.stream.plain + at.written;
    for (int first = 0; first < size; first += segment) {
      spread(team, std::min(size - first, +segment), [&](int k) {
        int from = first + k;
        Token token = tokens_[from];
        while (token < literal_flag && (from -= token + 1) >= first) token = tokens_[from];
        if (from < -at.written) return set_bits(before_the_start_, 1);
        plain[first + k] = token >= literal_flag ? static_cast<Byte>(token) : plain[from];
      });
      if (before_the_start_ != 0) return false;
    }
    at.written += size;
    return true;
  }

  template <class Team>
  CLINO_TEAMWORK bool block(Team team, Cursor& at) {
    one(team, [&] { before_the_start_ = 0; });
    while (at.bit < at.end_bit) {
      load(team, at, input_words);
      const int last = fall_into_step(team, at.bit % 32);
      const auto size = static_cast<int>(
          team.scan([&](int member) { return member <= last ? size_[member] : 0; }, Plus(),
                    [&](int member, std::uint64_t before, std::uint64_t) {
                      offset_[member] = static_cast<int>(before);
                    }));
      if (stop_[last] == Stop::bad_code || size > at.stream.room - at.written) return false;
      for (int first = 0; first < size; first += slice) {
        team.each([&](int member) {
          if (member <= last) list_tokens(member, offset_[member] - first);
        });
        if (!write_slice(team, at, std::min(size - first, +slice))) return false;
      }
      at.bit += end_[last] - at.bit % 32;
      if (stop_[last] == Stop::end) return true;
    }
    return false;
  }

  std::uint32_t input_[input_words];
  HuffmanDecoder<literal_symbols + 2, 11> literals_;
  HuffmanDecoder<distance_symbols + 2, 8> distances_;
  Byte lengths_[literal_symbols + distance_symbols + 4];

  // For each member's stretch. Bits count from the start of `input_`.
  std::uint32_t start_[team_size];
  std::uint32_t end_[team_size];
  int size_[team_size];
  int offset_[team_size];
  Stop stop_[team_size];
  bool moved_[team_size];

  Token tokens_[slice];
  std::uint32_t before_the_start_;  // whether a match points there
};

}  // namespace clino::codecs
