#pragma once

// A team is the threads that work on one block together: a CUDA thread block, or on the host a
// loop. The codecs are written over it, so that tests and the fuzzer run the GPU's own code.
//
// Every member runs the code between a team's calls, and so that code may only read what they
// share. Each call is a barrier before and after.

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/grid.hpp"

#ifdef __CUDACC__
#define CLINO_TEAMWORK __device__ inline
#else
#define CLINO_TEAMWORK inline
#endif

namespace clino::codecs {

using Byte = std::uint8_t;

template <int Members>
struct HostTeam {
  static constexpr int size = Members;

  template <class Body>
  void each(Body body) const {
    for (int member = size; member-- > 0;) body(member);  // backwards, so that order cannot help
  }

  // Calls use(member, sum of the members before it, its own value), and returns the sum of all.
  template <class ValueOf, class Add, class Use>
  [[nodiscard]] std::uint64_t scan(ValueOf value_of, Add add, Use use) const {
    std::uint64_t values[size];
    each([&](int member) { values[member] = value_of(member); });
    std::uint64_t sum = 0;
    for (int member = 0; member < size; ++member) {
      use(member, sum, values[member]);
      sum = add(sum, values[member]);
    }
    return sum;
  }
};

// A Work has a team_size, the type of what a team Shares, and run(team, shared, item).
template <class Work>
void run_on_host(const Work& work, Index items) {
  const auto shared = std::make_unique<typename Work::Shared>();
  for (Index item = 0; item < items; ++item) work.run(HostTeam<Work::team_size>(), *shared, item);
}

template <class Team, class Body>
CLINO_TEAMWORK void one(Team team, Body body) {
  team.each([&](int member) {
    if (member == 0) body();
  });
}

// Calls body(k) for k from 0, with neighbours on neighbouring members.
template <class Team, class Body>
CLINO_TEAMWORK void spread(Team team, int count, Body body) {
  team.each([&](int member) {
    for (int k = member; k < count; k += Team::size) body(k);
  });
}

struct Plus {
  CLINO_TEAMWORK std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const { return a + b; }
};

struct Larger {
  CLINO_TEAMWORK std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const {
    return a > b ? a : b;
  }
};

template <class Team, class ValueOf, class Add = Plus>
CLINO_TEAMWORK std::uint64_t total(Team team, ValueOf value_of, Add add = {}) {
  return team.scan(value_of, add, [](int, std::uint64_t, std::uint64_t) {});
}

// What several members may do to one word in the same call, and what a GPU has an instruction for.
#ifdef __CUDACC__
CLINO_TEAMWORK std::uint32_t count_up(std::uint32_t& word) {
  return atomicAdd(&word, 1U);
}
CLINO_TEAMWORK void raise_to(std::uint32_t& word, std::uint32_t value) {
  atomicMax(&word, value);
}
CLINO_TEAMWORK void set_bits(std::uint32_t& word, std::uint32_t bits) {
  atomicOr(&word, bits);
}
CLINO_TEAMWORK std::uint32_t reversed(std::uint32_t bits) {
  return __brev(bits);
}
CLINO_TEAMWORK int highest_bit(std::uint32_t bits) {
  return 31 - __clz(static_cast<int>(bits));
}
#else
inline std::uint32_t count_up(std::uint32_t& word) {
  return word++;
}
inline void raise_to(std::uint32_t& word, std::uint32_t value) {
  word = std::max(word, value);
}
inline void set_bits(std::uint32_t& word, std::uint32_t bits) {
  word |= bits;
}
inline std::uint32_t reversed(std::uint32_t bits) {
  bits = (bits & 0x55555555U) << 1U | (bits >> 1U & 0x55555555U);
  bits = (bits & 0x33333333U) << 2U | (bits >> 2U & 0x33333333U);
  return __builtin_bswap32((bits & 0x0F0F0F0FU) << 4U | (bits >> 4U & 0x0F0F0F0FU));
}
inline int highest_bit(std::uint32_t bits) {
  return 31 - __builtin_clz(bits);
}
#endif

// A word of memory that is also read as bytes.
using Word32 __attribute__((may_alias)) = std::uint32_t;

CLINO_TEAMWORK std::uint32_t low_bits(std::uint32_t bits, int count) {
  return bits & ((1U << count) - 1);
}

// The 32 bits from that one on. Reads the next word too.
CLINO_TEAMWORK std::uint32_t bits_at(const Word32* words, std::uint32_t bit) {
  const std::uint64_t both = std::uint64_t{words[bit / 32 + 1]} << 32U | words[bit / 32];
  return static_cast<std::uint32_t>(both >> (bit % 32));
}

CLINO_TEAMWORK std::uint64_t little_endian(const Byte* bytes, int count) {
  std::uint64_t value = 0;
  for (int k = 0; k < count; ++k) value |= std::uint64_t{bytes[k]} << (8 * k);
  return value;
}

// A stream to decode, and the room for what it holds.
struct Stream {
  const Byte* stored;  // within memory that may be read in whole, aligned words
  int stored_size;
  Byte* plain;  // aligned
  int room;
};

// What a decoder returns for a stream that is damaged, too long, or of a kind that it leaves alone.
inline constexpr int declined = -1;

}  // namespace clino::codecs
