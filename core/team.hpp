#pragma once

// A team is a group of threads, its members, that work on one item together. On a GPU it is a CUDA
// thread block. On the host a loop stands in for the threads. Kernels are templates over the team
// type, so that the tests and the fuzzer run the GPU's code without a GPU.
//
// On a GPU, every member runs the code between calls to the team, so that code may read shared
// state but must not write it. Each call to the team has a barrier before and after it.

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

// Emulates a team on one host thread. DeviceTeam, in cuda/teams.cu, is the GPU's version.
template <int Members>
struct HostTeam {
  static constexpr int size = Members;

  // Calls body(member) for every member. The loop runs backwards, so that code which wrongly relies
  // on the members' order fails on the host too.
  template <class Body>
  void each(Body body) const {
    for (int member = size; member-- > 0;) body(member);
  }

  // An exclusive prefix sum of value_of(member) under `add`, whose identity must be 0. Calls
  // use(member, sum of the earlier members' values, this member's value), and returns the total.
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

// Runs `work` on each item in turn. A Work type has a constant `team_size`, a type `Shared` for the
// team's shared memory, and a function run(team, shared, item).
template <class Work>
void run_on_host(const Work& work, Index items) {
  const auto shared = std::make_unique<typename Work::Shared>();
  for (Index item = 0; item < items; ++item) work.run(HostTeam<Work::team_size>(), *shared, item);
}

// Calls body() on member 0 only, while the other members wait.
template <class Team, class Body>
CLINO_TEAMWORK void one(Team team, Body body) {
  team.each([&](int member) {
    if (member == 0) body();
  });
}

// A parallel loop that calls body(k) for each k in [0, count). Consecutive values of k go to
// consecutive members, so that a GPU can coalesce their memory accesses.
template <class Team, class Body>
CLINO_TEAMWORK void parallel_for(Team team, int count, Body body) {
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

// Reduces value_of(member) over the team with `add`. Every member gets the result.
template <class Team, class ValueOf, class Add = Plus>
CLINO_TEAMWORK std::uint64_t total(Team team, ValueOf value_of, Add add = {}) {
  return team.scan(value_of, add, [](int, std::uint64_t, std::uint64_t) {});
}

// Atomic operations, which several members may apply to one word within the same team call.
// fetch_add() returns the word's value before the addition.
#ifdef __CUDACC__
template <class T>
CLINO_TEAMWORK T fetch_add(T& word, std::type_identity_t<T> amount) {
  return atomicAdd(&word, amount);
}
template <class T>
CLINO_TEAMWORK void atomic_max(T& word, std::type_identity_t<T> value) {
  atomicMax(&word, value);
}
CLINO_TEAMWORK void atomic_or(std::uint32_t& word, std::uint32_t bits) {
  atomicOr(&word, bits);
}
#else
template <class T>
T fetch_add(T& word, std::type_identity_t<T> amount) {
  return std::exchange(word, word + amount);
}
template <class T>
void atomic_max(T& word, std::type_identity_t<T> value) {
  word = std::max(word, value);
}
inline void atomic_or(std::uint32_t& word, std::uint32_t bits) {
  word |= bits;
}
#endif

// Adds to a two-word number, with an atomic addition for each word. Returns the high word as this
// call left it, or 0 if the call added nothing to the high word.
template <class T>
CLINO_TEAMWORK T add_with_carry(T& low, T& high, T low_amount, T high_amount) {
  if (static_cast<T>(fetch_add(low, low_amount) + low_amount) < low_amount) ++high_amount;
  return high_amount == 0 ? 0 : fetch_add(high, high_amount) + high_amount;
}

}  // namespace clino::teams
