#pragma once

// A parallel zlib decoder, in which a team decodes one stream. Each member takes a stretch of the
// input bits, without knowing where the first codeword in it starts. Huffman codes are
// self-synchronising: a decoder that starts at a wrong bit soon reaches a true codeword boundary.
// So each member restarts from where the previous member ended, and after a few rounds no starting
// point changes.

#include "kernels/codecs/huffman_decoder.hpp"
#include "kernels/codecs/token_slice.hpp"

namespace clino::codecs {

class TeamInflater {
 public:
  static constexpr int team_size = 256;

  // Returns the decompressed size once the Adler-32 checksum is verified, or else `declined`.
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
    one(team, [&] { slice_.reset(); });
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
  // A stretch is an odd number of words long, so that members use different shared-memory banks.
  static constexpr int least_words = 5;
  static constexpr int most_words = 17;
  static constexpr int slack_words = 4;     // for a codeword that starts at the last stretch's end
  static constexpr int header_words = 160;  // enough for the longest possible block header

  struct Cursor {
    Stream stream;
    const Byte* bytes;      // word-aligned; bit positions count from here
    std::uint32_t end_bit;  // the end of the input, less the four-byte checksum
    std::uint32_t bit;
    int written = 0;
    int stretch_words = most_words;
  };

  enum class Stop : Byte { none, end, bad_code };

  template <class Team>
  CLINO_TEAMWORK void load(Team team, const Cursor& at, int count) {
    const auto* words = reinterpret_cast<const Word32*>(at.bytes) + at.bit / 32;
    const auto left = static_cast<int>(at.end_bit / 32 + 1 - at.bit / 32);
    parallel_for(team, count, [&](int k) { input_[k] = k < left ? words[k] : 0; });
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
    parallel_for(team, size, [&](int k) { at.stream.plain[at.written + k] = at.bytes[first + k]; });
    at.written += size;
    return true;
  }

  template <class Team>
  CLINO_TEAMWORK bool read_codes(Team team, Cursor& at, bool fixed) {
    int literals = literal_symbols + 2;  // the fixed codes have two more, which are never used
    int distances = distance_symbols + 2;
    const std::uint32_t start = at.bit % 32 + 3;
    if (fixed) {
      parallel_for(team, literals + distances, [&](int k) {
        lengths_[k] = k >= literals ? 5 : k < 144 || k >= 280 ? 8 : k < 256 ? 9 : 7;
      });
      at.bit += 3;
    } else {
      const std::uint32_t counts = bits_at(input_, start);
      literals = first_length + static_cast<int>(counts & 31U);
      distances = 1 + static_cast<int>(counts >> 5U & 31U);
      const int given = 4 + static_cast<int>(counts >> 10U & 15U);
      parallel_for(team, header_symbols, [&](int k) {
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

  // Reads `count` code lengths into `lengths_`. They are coded with the code-length code, which
  // `distances_` holds for the moment. Returns the bit position after them, or 0 if they are
  // invalid.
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

  // Decodes the codewords that start before `end`, and leaves `bit` just after them. Calls
  // literal(byte) or match(length, distance) for each. Returns the reason if it stops early.
  template <class Literal, class Match>
  CLINO_TEAMWORK Stop walk(std::uint32_t& bit, std::uint32_t end, Literal literal,
                           Match match) const {
    while (bit < end) {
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

  CLINO_TEAMWORK void measure(int member, std::uint32_t stretch_bits) {
    std::uint32_t bit = start_[member];
    int size = 0;
    stop_[member] = walk(
        bit, (member + 1) * stretch_bits, [&](int) { ++size; },
        [&](int length, int) { size += length; });
    end_[member] = bit;
    size_[member] = size;
  }

  // Restarts members until each begins where the previous one ended. Returns the last member whose
  // stretch belongs to the current DEFLATE block.
  template <class Team>
  CLINO_TEAMWORK int synchronise_starts(Team team, std::uint32_t first_bit,
                                        std::uint32_t stretch_bits) {
    team.each([&](int member) {
      start_[member] = member == 0 ? first_bit : member * stretch_bits;
      measure(member, stretch_bits);
    });
    for (;;) {
      // Find the first member that must restart or whose stretch is the last. The lowest bit of the
      // result is set if it must restart.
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
        if (moved_[member]) measure(member, stretch_bits);
      });
    }
  }

  // Adds to `slice_` the part of a member's output that falls within it. `at` is where that output
  // starts, relative to the slice, and may be negative.
  CLINO_TEAMWORK void list_tokens(int member, int at) {
    if (at >= TokenSlice::size || at + size_[member] <= 0) return;
    std::uint32_t bit = start_[member];
    walk(
        bit, end_[member], [&](int byte) { slice_.add_literal(at++, byte); },
        [&](int length, int distance) {
          slice_.add_match(at, length, distance);
          at += length;
        });
  }

  template <class Team>
  CLINO_TEAMWORK bool block(Team team, Cursor& at) {
    const std::uint32_t first_bit = at.bit;
    for (bool ended = false; !ended; at.stretch_words = most_words) {
      if (at.bit >= at.end_bit) return false;
      load(team, at, team_size * at.stretch_words + slack_words);
      const int last = synchronise_starts(team, at.bit % 32, 32 * at.stretch_words);
      const auto size = static_cast<int>(
          team.scan([&](int member) { return member <= last ? size_[member] : 0; }, Plus(),
                    [&](int member, std::uint64_t before, std::uint64_t) {
                      offset_[member] = static_cast<int>(before);
                    }));
      if (stop_[last] == Stop::bad_code || size > at.stream.room - at.written) return false;
      for (int first = 0; first < size; first += TokenSlice::size) {
        team.each([&](int member) {
          if (member <= last) list_tokens(member, offset_[member] - first);
        });
        if (!slice_.write(team, at.stream.plain, at.written + first,
                          std::min(size - first, +TokenSlice::size)))
          return false;
      }
      at.written += size;
      at.bit += end_[last] - at.bit % 32;
      ended = stop_[last] == Stop::end;
    }
    // The next block is likely to be about as long as this one, so size the stretches to give every
    // member a share of it.
    const auto share = static_cast<int>((at.bit - first_bit) / 32 / team_size);
    at.stretch_words = std::clamp(share + share / 4 + 1, +least_words, +most_words) | 1;
    return true;
  }

  std::uint32_t input_[team_size * most_words + slack_words];
  HuffmanDecoder<literal_symbols + 2, 11> literals_;
  HuffmanDecoder<distance_symbols + 2, 8> distances_;
  Byte lengths_[literal_symbols + distance_symbols + 4];

  // The state of each member's stretch. Bit positions count from the start of `input_`.
  std::uint32_t start_[team_size];
  std::uint32_t end_[team_size];
  int size_[team_size];
  int offset_[team_size];
  Stop stop_[team_size];
  bool moved_[team_size];

  TokenSlice slice_;
};

}  // namespace clino::codecs
