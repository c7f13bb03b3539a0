#pragma once

#include "core/codecs/deflate_format.hpp"

namespace clino::codecs {

// Expands LZ77 literals and matches into bytes, for one slice of the output at a time. Members add
// literals and matches in any order, and write() then resolves the bytes in parallel.
class TokenSlice {
  static constexpr int segment = 2048;

 public:
  static constexpr int size = 6 * segment;

  // One member must call this before a stream's first slice.
  CLINO_TEAMWORK void reset() {
    long_count_ = 0;
    before_the_start_ = 0;
  }

  // add_literal() and add_match() ignore any bytes that fall outside the slice.
  CLINO_TEAMWORK void add_literal(int at, int byte) {
    if (at >= 0 && at < size) tokens_[at] = literal_flag | byte;
  }

  CLINO_TEAMWORK void add_match(int at, int length, int distance) {
    if (at >= size || at + length <= 0) return;
    // Long matches are left for write() to share out. On a GPU, the other 31 lanes of the warp
    // would wait while one lane expanded a long match.
    if (length > short_match || at < 0 || at + length > size) {
      long_matches_[fetch_add(long_count_, 1)] = {static_cast<std::int16_t>(at),
                                                  static_cast<std::uint16_t>(length),
                                                  static_cast<Token>(distance - 1)};
      return;
    }
    for (int k = 0, back = distance; k < length; ++k) {
      if (back <= k) back += distance;
      tokens_[at + k] = back - 1;
    }
  }

  // Appends `count` bytes to the `written` bytes that `plain` already holds. Returns false if a
  // match refers to a position before the start of `plain`.
  template <class Team>
  CLINO_TEAMWORK bool write(Team team, Byte* plain, int written, int count) {
    expand_long_matches(team);
    plain += written;
    for (int first = 0; first < count && before_the_start_ == 0; first += segment) {
      team.each([&](int member) {
        // Do all the loads before any store, so that their memory latencies overlap.
        constexpr int share = segment / Team::size;
        Byte bytes[share];
        for (int k = 0; k < share; ++k) {
          const int at = first + k * Team::size + member;
          bytes[k] = at < count ? byte_at(at, first, plain, written) : 0;
        }
        for (int k = 0; k < share; ++k) {
          if (const int at = first + k * Team::size + member; at < count) plain[at] = bytes[k];
        }
        if (member == 0) long_count_ = 0;
      });
    }
    return before_the_start_ == 0;
  }

 private:
  static constexpr int short_match = 15;

  struct LongMatch {
    std::int16_t at;
    std::uint16_t length;
    Token token;
  };

  // Expands the deferred matches into tokens. In a match that overlaps itself, every token points
  // to a byte before the match's start, so that a run does not become a long chain to follow.
  template <class Team>
  CLINO_TEAMWORK void expand_long_matches(Team team) {
    constexpr int helpers = 16;
    parallel_for(team, static_cast<int>(long_count_) * helpers, [&](int job) {
      const auto [at, length, token] = long_matches_[job / helpers];
      const int distance = token + 1;
      const int end = std::min<int>(length, size - at);
      for (int k = std::max(-at, 0) + job % helpers; k < end; k += helpers)
        tokens_[at + k] = k < distance    ? token
                          : distance == 1 ? k
                                          : (k / distance + 1) * distance - 1;
    });
  }

  // Returns the byte at `at`. It follows tokens back until it reaches a literal, or a position
  // before `resolved`, where `plain` has already been written.
  CLINO_TEAMWORK Byte byte_at(int at, int resolved, const Byte* plain, int written) {
    Token token = tokens_[at];
    while (token < literal_flag && (at -= token + 1) >= resolved) token = tokens_[at];
    if (at < -written) atomic_or(before_the_start_, 1);
    return token >= literal_flag || at < -written ? static_cast<Byte>(token) : plain[at];
  }

  Token tokens_[size];
  LongMatch long_matches_[size / (short_match + 1) + 2];
  std::uint32_t long_count_;
  std::uint32_t before_the_start_;
};

}  // namespace clino::codecs
