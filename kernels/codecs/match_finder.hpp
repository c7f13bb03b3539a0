#pragma once

#include "core/codecs/deflate_format.hpp"

namespace clino::codecs {

// The encoder's input: a block's rows after the predictor has been applied.
struct PlainText {
  const Byte* bytes;  // word-aligned, and followed by eight more readable bytes
  int size;
  int row_bytes;
  int step;  // the distance from a byte to the corresponding byte of the next cell

  [[nodiscard]] CLINO_TEAMWORK std::uint32_t four_at(int at) const {
    return bits_at(reinterpret_cast<const Word32*>(bytes), 8U * at);
  }
};

// An LZ77 match finder for rasters. It tries three candidates: the previous cell, the row above,
// and the latest position whose four bytes had the same hash. It takes a match only if that costs
// fewer bits than the literals would, because in a raster many short matches do not.
class MatchFinder {
 public:
  struct Match {
    int length = 0;
    int distance = 0;
    int saving = 0;  // in quarters of a bit
  };

  // The first pass, which gives each byte a token. The token is a candidate distance if a match
  // that starts there looks worthwhile, and otherwise a literal.
  template <class Team>
  CLINO_TEAMWORK void survey(Team team, const PlainText& text, Token* tokens) {
    price_bytes(team, text);
    parallel_for(team, 1 << hash_bits, [&](int k) { latest_[k] = 0; });
    // The hash table is updated only between batches, so the result does not depend on the threads'
    // timing.
    constexpr int batch = Team::size;
    for (int first = 0; first < text.size; first += batch) {
      const int count = std::min(text.size - first, +batch);
      parallel_for(team, count, [&](int k) {
        const int at = first + k;
        const std::uint32_t four = text.four_at(at);
        int distance = at - static_cast<int>(latest_[hash(four)]);
        if (distance > farthest_match || distance == 0) distance = 1;
        const bool pays =
            best(text, at, std::min(text.size, at + most_survey_bytes), distance).length > 0;
        tokens[at] = pays ? distance - 1 : literal_flag | (four & 255U);
      });
      parallel_for(team, count,
                   [&](int k) { atomic_max(latest_[hash(text.four_at(first + k))], first + k); });
    }
  }

  // The second pass, which makes the tokens in [at, end) final by lazy matching. A match is stored
  // with its distance minus 1 in its first token and its length in its second. Calls literal(byte)
  // or match(length, distance) for each choice.
  template <class Literal, class Taken>
  CLINO_TEAMWORK void choose(const PlainText& text, int at, int end, Token* tokens, Literal literal,
                             Taken match) const {
    Match waiting;  // the previous byte's match, held back in case this byte has a better one
    while (at < end) {
      const Token token = tokens[at];
      const bool worth_a_look = token < literal_flag && waiting.length < long_enough;
      const Match here = worth_a_look ? best(text, at, end, token + 1) : Match();
      if (waiting.length > 0 && here.saving <= waiting.saving) {
        tokens[at - 1] = waiting.distance - 1;
        tokens[at] = waiting.length;
        match(waiting.length, waiting.distance);
        at += waiting.length - 1;
        waiting = {};
        continue;
      }
      const auto emit_literal = [&](int place) {
        tokens[place] = literal_flag | text.bytes[place];
        literal(text.bytes[place]);
      };
      if (waiting.length > 0) emit_literal(at - 1);
      if (token >= literal_flag) {
        literal(token & 255);
      } else if (here.length == 0) {
        emit_literal(at);
      }
      waiting = here;
      ++at;
    }
  }

 private:
  static constexpr int hash_bits = 13;
  static constexpr int most_survey_bytes = 12;  // the most bytes that the first pass compares
  static constexpr int long_enough = 64;
  static constexpr int match_price = 4 * 8;  // in quarter bits, without the distance's extra bits

  CLINO_TEAMWORK static std::uint32_t hash(std::uint32_t four) {
    return four * 0x9E3779B1U >> (32 - hash_bits);
  }

  // Returns roughly 4 * log2(count).
  CLINO_TEAMWORK static int quarter_bits(std::uint32_t count) {
    const int whole = highest_bit(count);
    return 4 * whole + static_cast<int>(4 * count >> whole & 3U);
  }

  // Estimates each byte value's cost as a literal, in quarter bits, from its frequency in a sample
  // of the input. Runs of one value are left out of the sample.
  template <class Team>
  CLINO_TEAMWORK void price_bytes(Team team, const PlainText& text) {
    constexpr int every = 7;
    std::uint32_t* counts = latest_;
    parallel_for(team, 256, [&](int byte) { counts[byte] = 1; });
    parallel_for(team, text.size / every, [&](int k) {
      const std::uint32_t four = text.four_at(k * every);
      if (four != (four & 255U) * 0x01010101U) fetch_add(counts[four & 255U], 1);
    });
    const int of_all = quarter_bits(total(team, [&](int member) {
      std::uint32_t sum = 0;
      for (int byte = member; byte < 256; byte += Team::size) sum += counts[byte];
      return sum;
    }));
    parallel_for(team, 256, [&](int byte) {
      price_[byte] = std::max(of_all - quarter_bits(counts[byte]), 4);
    });
  }

  // Returns the match at `at` that saves the most bits, or one of length 0 if none saves any.
  // `seen` is the candidate distance from the hash table.
  [[nodiscard]] CLINO_TEAMWORK Match best(const PlainText& text, int at, int end, int seen) const {
    const int most = std::min(end - at, +longest_match);
    const std::uint32_t four = text.four_at(at);
    Match found;
    const auto consider = [&](int distance) {
      if (distance > at || distance > farthest_match) return;
      std::uint32_t own = four;
      std::uint32_t differing = own ^ text.four_at(at - distance);
      if (low_bits(differing, 8 * shortest_match) != 0) return;
      Match match{0, distance,
                  -match_price - 4 * distance_range(distance_symbol(distance)).extra_bits};
      for (;;) {
        int alike = 0;
        for (; alike < 4 && (differing >> (8 * alike) & 255U) == 0 && match.length < most;
             ++alike) {
          match.saving += price_[own >> (8 * alike) & 255U];
          ++match.length;
        }
        if (alike < 4 || match.length == most) break;
        own = text.four_at(at + match.length);
        differing = own ^ text.four_at(at + match.length - distance);
      }
      if (match.length >= shortest_match && match.saving > found.saving) found = match;
    };
    consider(text.step);
    if (found.length < most) consider(text.row_bytes);
    if (found.length < most && seen != text.step && seen != text.row_bytes) consider(seen);
    return found;
  }

  std::uint32_t latest_[1 << hash_bits];  // for each hash, the latest position that had it
  Byte price_[256];
};

}  // namespace clino::codecs
