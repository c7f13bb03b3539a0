#pragma once

// A team is the threads that work on one item together: a CUDA thread block, or on the host a
// loop. Work is written over it, so that tests and the fuzzer run the GPU's own code.
//
// Every member runs the code between a team's calls, and so that code may only read what they
// share. Each call is a barrier before and after.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "core/grid.hpp"

#ifdef __CUDACC__
#define CLINO_TEAMWORK __device__ inline
#else
#define CLINO_TEAMWORK inline
#endif

namespace clino::teams {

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

// What several members may do to one word in the same call. fetch_add() returns what it held.
#ifdef __CUDACC__
template <class T>
CLINO_TEAMWORK T fetch_add(T& word, std::type_identity_t<T> amount) {
  return atomicAdd(&word, amount);
}
template <class T>
CLINO_TEAMWORK void raise_to(T& word, std::type_identity_t<T> value) {
  atomicMax(&word, value);
}
CLINO_TEAMWORK void set_bits(std::uint32_t& word, std::uint32_t bits) {
  atomicOr(&word, bits);
}
#else
template <class T>
T fetch_add(T& word, std::type_identity_t<T> amount) {
  return std::exchange(word, word + amount);
}
template <class T>
void raise_to(T& word, std::type_identity_t<T> value) {
  word = std::max(word, value);
}
inline void set_bits(std::uint32_t& word, std::uint32_t bits) {
  word |= bits;
}
#endif

// The same for a number of two words. Returns its high word, as this call left it, or 0 if the call
// had nothing to add to that.
template <class T>
CLINO_TEAMWORK T add_with_carry(T& low, T& high, T low_amount, T high_amount) {
  if (static_cast<T>(fetch_add(low, low_amount) + low_amount) < low_amount) ++high_amount;
  return high_amount == 0 ? 0 : fetch_add(high, high_amount) + high_amount;
}

}  // namespace clino::teams
