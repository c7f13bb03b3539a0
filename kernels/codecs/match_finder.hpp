#pragma once

#include "kernels/codecs/deflate_format.hpp"

namespace clino::codecs {

// The rows of a block, as the predictor left them.
struct PlainText {
  const Byte* bytes;  // aligned, with eight more that may be read
  int size;
  int row_bytes;
  int step;  // from a byte to its like in the next cell

  [[nodiscard]] CLINO_TEAMWORK std::uint32_t four_at(int at) const {
    return bits_at(reinterpret_cast<const Word32*>(bytes), 8U * at);
  }
};

// Finds repeats in the cell before, in the row above, and where the same four bytes last stood. It
// takes one only if it costs less than its bytes would: in a raster, many short ones do not.
class MatchFinder {
 public:
  struct Match {
    int length = 0;
    int distance = 0;
    int saving = 0;  // in quarters of a bit
  };

  // Gives each byte a token: a literal, or a distance to try if some match there may pay.
  template <class Team>
  CLINO_TEAMWORK void survey(Team team, const PlainText& text, Token* tokens) {
    price_bytes(team, text);
    spread(team, 1 << hash_bits, [&](int k) { latest_[k] = 0; });
    // A batch sees only those before it, so the result does not depend on the threads' timing.
    constexpr int batch = Team::size;
    for (int first = 0; first < text.size; first += batch) {
      const int count = std::min(text.size - first, +batch);
      spread(team, count, [&](int k) {
        const int at = first + k;
        const std::uint32_t four = text.four_at(at);
        int distance = at - static_cast<int>(latest_[hash(four)]);
        if (distance > farthest_match || distance == 0) distance = 1;
        const bool pays = best(text, at, std::min(text.size, at + glance), distance).length > 0;
        tokens[at] = pays ? distance - 1 : literal_flag | (four & 255U);
      });
      spread(team, count,
             [&](int k) { raise_to(latest_[hash(text.four_at(first + k))], first + k); });
    }
  }

  // Settles the tokens from `at` to `end`. A match has its distance in the first of its places and
  // its length in the second. Calls literal(byte) or match(length, distance) for each.
  template <class Literal, class Taken>
  CLINO_TEAMWORK void choose(const PlainText& text, int at, int end, Token* tokens, Literal literal,
                             Taken match) const {
    Match waiting;  // from the byte before, in case this one's is better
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
      const auto spell_out = [&](int place) {
        tokens[place] = literal_flag | text.bytes[place];
        literal(text.bytes[place]);
      };
      if (waiting.length > 0) spell_out(at - 1);
      if (token >= literal_flag) {
        literal(token & 255);
      } else if (here.length == 0) {
        spell_out(at);
      }
      waiting = here;
      ++at;
    }
  }

 private:
  static constexpr int hash_bits = 13;
  static constexpr int glance = 12;  // bytes, which the survey compares at most
  static constexpr int long_enough = 64;
  static constexpr int match_price = 4 * 8;  // besides its distance's extra bits

  CLINO_TEAMWORK static std::uint32_t hash(std::uint32_t four) {
    return four * 0x9E3779B1U >> (32 - hash_bits);
  }

  // Four times the logarithm to base 2, roughly.
  CLINO_TEAMWORK static int quarter_bits(std::uint32_t count) {
    const int whole = highest_bit(count);
    return 4 * whole + static_cast<int>(4 * count >> whole & 3U);
  }

  // By how common each is outside runs, in a sample.
  template <class Team>
  CLINO_TEAMWORK void price_bytes(Team team, const PlainText& text) {
    constexpr int every = 7;
    std::uint32_t* counts = latest_;
    spread(team, 256, [&](int byte) { counts[byte] = 1; });
    spread(team, text.size / every, [&](int k) {
      const std::uint32_t four = text.four_at(k * every);
      if (four != (four & 255U) * 0x01010101U) fetch_add(counts[four & 255U], 1);
    });
    const int of_all = quarter_bits(total(team, [&](int member) {
      std::uint32_t sum = 0;
      for (int byte = member; byte < 256; byte += Team::size) sum += counts[byte];
      return sum;
    }));
    spread(team, 256,
           [&](int byte) { price_[byte] = std::max(of_all - quarter_bits(counts[byte]), 4); });
  }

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

  std::uint32_t latest_[1 << hash_bits];  // the place of the last four bytes with each hash
  Byte price_[256];
};

}  // namespace clino::codecs
