#pragma once

// Each warp accumulates totals in registers and shared memory. It then adds them once, either to a
// zone's row or to its block's row, and the block adds its row once to the whole window's row.
// Relaxed atomics are enough: the only operations are sums and maxima, and nothing reads the
// results before a barrier or the end of the kernel.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cuda/atomic>

#include "core/totals/words.hpp"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {

namespace cg = cooperative_groups;

constexpr auto relaxed = ::cuda::memory_order_relaxed;

using Warp = cg::thread_block_tile<warp_size>;

// Merges a word atomically into a row of totals that is shared by a block or by the whole device.
// The two extremes merge by maximum, and all other words by addition.
template <::cuda::thread_scope Scope>
struct Row {
  Word* words;

  __device__ void operator()(int at, Word amount) const {
    const ::cuda::atomic_ref<Word, Scope> target(words[at]);
    at < word::sum ? target.fetch_max(amount, relaxed) : target.fetch_add(amount, relaxed);
  }
};

using BlockRow = Row<::cuda::thread_scope_block>;
using DeviceRow = Row<::cuda::thread_scope_device>;

__device__ inline float value_of(float cell, float nodata) {
  return cell == nodata ? NAN : cell;
}

// One warp's running totals. All of the warp's threads must call each method together.
class WarpTotals {
 public:
  __device__ WarpTotals(const TallyRules& rules, const Warp& warp, Word* shared)
      : rules_(rules), warp_(warp) {
    levels_ = reinterpret_cast<Level*>(shared) + warp.meta_group_rank() * slots(rules_);
    for (int k = warp.thread_rank(); k < slots(rules_); k += warp_size) levels_[k] = {};
    warp.sync();
  }

  // Adds a thread's values. NaN, which marks nodata and unused elements, adds nothing. area_at(k)
  // returns the area of the kth cell, or `area_at` is nullptr if cells do not count by area. Values
  // beyond usual_steps are summed directly into `row`.
  template <int Count, class Area>
  __device__ void add(float (&values)[Count], Area area_at, Word* row) {
    if (rules_.rounds()) {
      for (float& value : values) value = rules_.as_stored(value);
    }
    constexpr bool by_area = !std::is_null_pointer_v<Area>;
    // As unsigned integers, non-negative floats sort in order, and negatives and NaN sort last. The
    // intrinsics compare three at a time.
    std::uint32_t least = ~0U;
    std::uint32_t most = 0;
#pragma unroll
    for (int k = 0; k < Count; k += 2) {
      least = __vimin3_u32(least, __float_as_uint(values[k]), __float_as_uint(values[k + 1]));
      most = __vimax3_u32(most, __float_as_uint(values[k]), __float_as_uint(values[k + 1]));
    }
    int sum = 0;
    // Without branches, these operations run on different execution units at once. So the first
    // levels are counted even if the rules have fewer, and in floats, to spare the integer units.
    const auto add_one = [&](float value, bool is_summed) {
      const int steps = __float2int_rn(is_summed ? value * rules_.steps_per_unit : 0);  // 0 for NaN
      sum += steps;
      squares_ += static_cast<long long>(steps) * steps;
#pragma unroll
      for (int level = 1; level < first_levels; ++level)
        first_counts_[level] += value >= rules_.thresholds[level] ? 1.0F : 0.0F;
    };
    if (most >> 31 == 0 && __uint_as_float(most) * rules_.steps_per_unit <= usual_steps) {
      lowest_ = fminf(lowest_, __uint_as_float(least));
      highest_ = fmaxf(highest_, __uint_as_float(most));
      first_counts_[0] += Count;
#pragma unroll
      for (const float value : values) add_one(value, true);
    } else {
#pragma unroll
      for (const float value : values) {
        lowest_ = fminf(lowest_, value);  // these two ignore NaN
        highest_ = fmaxf(highest_, value);
        first_counts_[0] += value == value ? 1.0F : 0.0F;
        const bool large = fabsf(value) * rules_.steps_per_unit > usual_steps;
        if (large && !by_area) add_one_large(row, value, 0, rules_);
        add_one(value, !large);
      }
    }
    sum_ += sum;
    add_levels(values);
    if constexpr (by_area) {
      add_by_area(values, area_at, row);
    } else if (rules_.is_direction) {
      add_directions(values);
    }
  }

  // Adds the totals to the row, and starts afresh.
  template <class AnyRow>
  __device__ void flush(AnyRow add_to) {
#pragma unroll
    for (int level = 0; level < first_levels; ++level) {
      if (level < rules_.levels) add_to_level(level, first_counts_[level]);
      first_counts_[level] = 0;
    }
    const bool any = lowest_ <= highest_;
    const auto largest = [&](std::uint32_t key) {
      return cg::reduce(warp_, any ? key : 0U, cg::greater<std::uint32_t>());
    };
    const std::uint32_t lowest = largest(~ordered(lowest_));
    const std::uint32_t highest = largest(ordered(highest_));
    const long long sum = cg::reduce(warp_, sum_, cg::plus<long long>());
    const Word squares = cg::reduce(warp_, squares_, cg::plus<Word>());
    if (warp_.thread_rank() == 0) {
      add_to(word::lowest, lowest);
      add_to(word::highest, highest);
      add_sums(add_to, sum, squares);
    }
    warp_.sync();
    if (const int k = warp_.thread_rank(); k < slots(rules_) - rules_.levels) {
      Word& half = levels_[rules_.levels + k].area;
      AreaSums::add_to_row(add_to, rules_, k / 2, static_cast<long long>(half), k % 2 * 32);
      half = 0;
    }
    for (int k = warp_.thread_rank(); k < rules_.levels; k += warp_size) {
      if (levels_[k].cells != 0) add_to(word::cells(k), levels_[k].cells);
      add_multiword(add_to, word::area(k), levels_[k].area);
      levels_[k] = {};
    }
    warp_.sync();
    lowest_ = INFINITY;
    highest_ = -INFINITY;
    sum_ = 0;
    squares_ = 0;
  }

  struct Level {
    Word area;
    std::uint32_t cells;
  };

  // Returns how many Level slots a warp has: one for each level, and two for each sum of AreaSums.
  // Each such pair accumulates the sum's low and high 32 bits in its `area` members.
  __host__ __device__ static int slots(const TallyRules& rules) {
    return rules.levels + 2 * AreaSums::count;
  }

 private:
  template <int Count>
  __device__ void add_directions(const float (&values)[Count]) {
    SineAndCosine mine{};
#pragma unroll  // or else every product's values would live in local memory
    for (const float value : values) {
      const SineAndCosine one = direction_in_steps(value);
      mine = {mine.sine + one.sine, mine.cosine + one.cosine};
    }
    const long long sines = cg::reduce(warp_, mine.sine, cg::plus<int>());
    const long long cosines = cg::reduce(warp_, mine.cosine, cg::plus<int>());
    if (warp_.thread_rank() != 0) return;
    levels_[rules_.levels + 2 * AreaSums::sines].area += sines;
    levels_[rules_.levels + 2 * AreaSums::cosines].area += cosines;
  }

  __device__ __noinline__ static void add_one_large(Word* row, float value, std::uint32_t area,
                                                    const TallyRules& rules) {
    add_large(DeviceRow{row}, value, area, rules);
  }

  __device__ void add_to_level(int level, float count) {
    const int cells = cg::reduce(warp_, static_cast<int>(count), cg::plus<int>());
    if (warp_.thread_rank() == 0) levels_[level].cells += cells;
  }

  // Counts the remaining levels by comparing with each threshold. Unlike with bins, threads never
  // contend, so the cost does not depend on which classes the cells are in.
  template <int Count>
  __device__ void add_levels(const float (&values)[Count]) {
#pragma unroll 1
    for (int level = first_levels; level < rules_.levels; ++level) {
      float count = 0;
      for (const float value : values) count += value >= rules_.thresholds[level] ? 1.0F : 0.0F;
      add_to_level(level, count);
    }
  }

  template <int Count, class Area>
  __device__ void add_by_area(const float (&values)[Count], Area area_at, Word* row) {
    static_assert(Count <= AreaSums::most_cells);
    std::uint32_t areas[Count];
    AreaSums sums;
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      areas[k] = values[k] == values[k] ? area_at(k) : 0;
      const float scaled = values[k] * rules_.steps_per_unit;
      const bool large = fabsf(scaled) > usual_steps;
      if (large) add_one_large(row, values[k], areas[k], rules_);
      sums.add(__float2int_rn(large ? 0 : scaled), areas[k]);
      if (rules_.is_direction) sums.add(direction_in_steps(values[k]), areas[k]);
    }
    const auto add_to_slot = [&](int slot, Word mine) {
      const Word total = cg::reduce(warp_, mine, cg::plus<Word>());
      if (warp_.thread_rank() == 0) levels_[slot].area += total;
    };
#pragma unroll
    for (int k = 0; k < AreaSums::count; ++k) {
      if (k >= AreaSums::sines && !rules_.is_direction) break;
      add_to_slot(rules_.levels + 2 * k, sums.of[k] & 0xFFFFFFFF);
      add_to_slot(rules_.levels + 2 * k + 1, sums.of[k] >> 32);
    }
    for (int level = 0; level < rules_.levels; ++level) {
      Word mine = 0;
#pragma unroll
      for (int k = 0; k < Count; ++k) mine += values[k] >= rules_.thresholds[level] ? areas[k] : 0;
      add_to_slot(level, mine);
    }
  }

  const TallyRules& rules_;
  const Warp& warp_;
  Level* levels_;  // in shared memory; only the warp's first thread adds to them
  float lowest_ = INFINITY;
  float highest_ = -INFINITY;
  long long sum_ = 0;
  Word squares_ = 0;
  static constexpr int first_levels = 5;  // the levels that each thread counts in registers
  float first_counts_[first_levels]{};
};

// Returns the bytes of dynamic shared memory for a block's row followed by its warps' Level slots.
inline std::size_t shared_for_totals(const TallyRules& rules, int warps) {
  return rules.row_words() * sizeof(Word) +
         warps * WarpTotals::slots(rules) * sizeof(WarpTotals::Level);
}

// Calls count(warp, totals) in every thread of the block, and adds the resulting totals to `row`.
template <class Count>
__device__ __forceinline__ void total_in_block(const TallyRules& rules, Word* row, Count count) {
  extern __shared__ Word shared[];
  const cg::thread_block block = cg::this_thread_block();
  const int row_words = rules.row_words();
  for (int k = block.thread_rank(); k < row_words; k += block.size()) shared[k] = 0;
  block.sync();
  const Warp warp = cg::tiled_partition<warp_size>(block);
  WarpTotals totals(rules, warp, shared + row_words);
  count(warp, totals);
  totals.flush(BlockRow{shared});
  block.sync();
  for (int k = block.thread_rank(); k < row_words; k += block.size()) {
    if (shared[k] != 0) DeviceRow{row}(k, shared[k]);
  }
}

}  // namespace clino::cuda
