#pragma once

// Team kernels that compute a window's WeightedTotals from results that are on the GPU.
// core/totals/weighing.cpp does the same on the host.

#include "core/team.hpp"
#include "core/totals/tally.hpp"

namespace clino::weighted_totals {

using namespace teams;

// Indices into the array of words that is copied back to the host. The array starts zeroed.
enum { is_declined, bytes_used, first_sum };

// The inputs and outputs that WeightWork and HistogramWork share.
struct KernelData {
  View<const float> cells;
  float nodata;
  MetricView metric;
  TallyRules rules;
  const WeightedCell* weighted;
  Word* words;

  [[nodiscard]] CLINO_TEAMWORK float value_at(Index x, Index y) const {
    return counted_value(cells.at(x, y), nodata, rules);
  }
  [[nodiscard]] CLINO_TEAMWORK Word weight_at(Index x, Index y) const {
    return rules.weight_of(area_at(x, y, metric, rules));
  }
  CLINO_TEAMWORK void decline() const { atomic_max(words[is_declined], 1); }
};

// Adds each weighted cell to the sums of its tally row. Each sum is 128 bits, held in two words.
// Each item is `team_size` cells, one for each member.
struct WeightWork {
  static constexpr int team_size = 256;
  struct Shared {};

  KernelData scene;
  Index count;

  static constexpr Index row_start(Index row, const TallyRules& rules) {
    return first_sum + 2 * row * sum::cells(rules.levels);
  }

  template <class Team>
  CLINO_TEAMWORK void run(Team team, Shared& /*shared*/, Index item) const {
    team.each([&](int member) {
      const Index k = item * team_size + member;
      if (k < count) add(scene.weighted[k]);
    });
  }

 private:
  CLINO_TEAMWORK void add(const WeightedCell& cell) const {
    const float value = scene.value_at(cell.x, cell.y);
    if (value != value || cell.weight == 0) return;
    const auto add_to = [&](int place, Int128 amount) {
      Word* both = scene.words + row_start(cell.row, scene.rules) + Index{2} * place;
      if (place < sum::values) return atomic_max(both[0], static_cast<Word>(amount));
      const Word high = add_with_carry(both[0], both[1], static_cast<Word>(amount),
                                       static_cast<Word>(amount >> 64));
      if (place == sum::squares && high >> 63 != 0) scene.decline();
    };
    if (!add_weighted(add_to, value, cell, scene.rules)) scene.decline();
  }
};

// The cells that one team counts. They all belong to the same row of the tally.
struct Batch {
  struct Range {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  int row;
  Range cells;  // indices of the window's cells, in row-major order
  Range spans;
  Range weighted;
};

// The output bytes are a series of pieces, which are partial histograms. Each piece is this header,
// followed by `size` bytes in SparseHistogram's encoding.
struct PieceHeader {
  std::int32_t row;
  std::uint32_t size;
};

// Builds a batch's histogram in shared memory. It takes several turns over the cells if the bins do
// not all fit at once, and writes one piece for each turn. Each item is one batch.
struct HistogramWork {
  static constexpr int team_size = 512;
  static constexpr int bins_each = 12;  // enough for one turn to cover slope in degrees, or aspect
  static constexpr int bins = team_size * bins_each;
  static constexpr int most_turns = 64;  // a batch that needs more turns is left to the host

  // Each bin's weight is split into two 32-bit halves, because shared memory has no fast 64-bit
  // atomics.
  struct Shared {
    std::uint32_t low[bins];
    std::uint32_t high[bins];
    // For each member, one past the last non-empty bin of the members before it, or 0.
    std::uint16_t ends_before[team_size];
    Word start;
  };

  KernelData scene;
  const Span* spans;
  const Batch* batches;
  std::uint8_t* bytes;
  Word room;

  template <class Team>
  CLINO_TEAMWORK void run(Team team, Shared& shared, Index item) const {
    const Batch batch = batches[item];
    Index first = count(team, shared, batch, -beyond_any_bin - bins);
    for (int turn = 0; first != beyond_any_bin; ++turn) {
      if (turn == most_turns) return one(team, [&] { scene.decline(); });
      parallel_for(team, bins, [&](int k) { shared.low[k] = shared.high[k] = 0; });
      const Index next = count(team, shared, batch, first);
      write(team, shared, batch.row, first);
      first = next;
    }
  }

 private:
  static constexpr Index beyond_any_bin = Index{1} << 61;

  // Calls use(value, weight) for the member's share of the batch.
  template <class Use>
  CLINO_TEAMWORK void for_each_cell(const Batch& batch, int member, Use use) const {
    const auto width = static_cast<std::uint32_t>(scene.cells.width);
    for (std::uint32_t k = batch.cells.begin + member; k < batch.cells.end; k += team_size)
      use(scene.value_at(k % width, k / width), scene.weight_at(k % width, k / width));
    constexpr int members_per_span = 32;  // the number of members that share a span
    for (std::uint32_t k = batch.spans.begin + member / members_per_span; k < batch.spans.end;
         k += team_size / members_per_span) {
      const Span span = spans[k];
      for (int x = member % members_per_span; x < span.length; x += members_per_span)
        use(scene.value_at(span.x + x, span.y), scene.weight_at(span.x + x, span.y));
    }
    for (std::uint32_t k = batch.weighted.begin + member; k < batch.weighted.end; k += team_size) {
      const WeightedCell& cell = scene.weighted[k];
      if (cell.weight != 0)
        use(scene.value_at(cell.x, cell.y), SparseHistogram::weight_of(cell, scene.rules));
    }
  }

  // Counts the cells that fall in bins [first, first + bins). Returns the lowest non-empty bin
  // above that range, or `beyond_any_bin` if there is none.
  template <class Team>
  CLINO_TEAMWORK Index count(Team team, Shared& shared, const Batch& batch, Index first) const {
    const float per_unit = 1 / scene.rules.percentile_step;
    const auto short_of_the_end = [&](int member) {
      Index next = beyond_any_bin;
      for_each_cell(batch, member, [&](float value, Word weight) {
        if (value != value) return;
        const Index bin = SparseHistogram::bin_of(value * per_unit);
        if (bin >= first + bins) {
          next = std::min(next, bin);
        } else if (bin >= first) {
          add_with_carry(shared.low[bin - first], shared.high[bin - first],
                         static_cast<std::uint32_t>(weight),
                         static_cast<std::uint32_t>(weight >> 32));
        }
      });
      return static_cast<std::uint64_t>(beyond_any_bin - next);
    };
    return beyond_any_bin - static_cast<Index>(total(team, short_of_the_end, Larger()));
  }

  // Calls use(index in `shared`, weight) for each of the member's non-empty bins.
  template <class Use>
  CLINO_TEAMWORK static void for_each_bin(const Shared& shared, int member, Use use) {
    for (int k = member * bins_each; k < (member + 1) * bins_each; ++k) {
      if (const Word weight = Word{shared.high[k]} << 32 | shared.low[k]) use(k, weight);
    }
  }

  template <class Team>
  CLINO_TEAMWORK void write(Team team, Shared& shared, int row, Index first) const {
    const auto end_of = [&](int member) {
      std::uint64_t end = 0;
      for_each_bin(shared, member, [&](int k, Word) { end = k + 1; });
      return end;
    };
    (void)team.scan(end_of, Larger(), [&](int member, std::uint64_t before, std::uint64_t) {
      shared.ends_before[member] = static_cast<std::uint16_t>(before);
    });
    const auto write_own = [&](int member, auto put) {
      Index last = shared.ends_before[member] == 0 ? 0 : first + shared.ends_before[member] - 1;
      for_each_bin(shared, member, [&](int k, Word weight) {
        SparseHistogram::write({first + k, weight}, last, put);
        last = first + k;
      });
    };
    const auto size_of = [&](int member) {
      std::uint64_t size = 0;
      write_own(member, [&](std::uint8_t) { ++size; });
      return size;
    };
    const PieceHeader header{row, static_cast<std::uint32_t>(total(team, size_of))};
    one(team, [&] {
      shared.start =
          fetch_add(scene.words[bytes_used], sizeof header + header.size) + sizeof header;
      if (shared.start + header.size > room) return scene.decline();
      memcpy(bytes + shared.start - sizeof header, &header, sizeof header);
    });
    if (shared.start + header.size > room) return;
    (void)team.scan(size_of, Plus(), [&](int member, std::uint64_t before, std::uint64_t) {
      std::uint8_t* to = bytes + shared.start + before;
      write_own(member, [&](std::uint8_t byte) { *to++ = byte; });
    });
  }
};

}  // namespace clino::weighted_totals
