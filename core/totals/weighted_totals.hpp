#pragma once

// What a tally's rows lack: the sums of cells that count by a weight, and percentiles. These are
// integers too.

#include "core/totals/sparse_histogram.hpp"
#include "core/totals/weights.hpp"

namespace clino {

[[noreturn]] void refuse_huge_values();

// Of a zone, or of the whole raster.
struct WeightedTotals {
  std::vector<Int128> sums;  // of its shares, if it has any
  SparseHistogram histogram;

  [[nodiscard]] Int128 at(int place) const { return place < std::ssize(sums) ? sums[place] : 0; }

  void add(int place, Int128 amount) {
    Int128& total = sums[place];
    if (place < sum::values) {
      total = std::max(total, amount);
    } else if (__builtin_add_overflow(total, amount, &total)) {
      refuse_huge_values();
    }
  }
  void add(const WeightedTotals& other);

  // As plain numbers. The second takes its own from the front.
  void append_to(std::vector<Word>& words) const;
  static WeightedTotals taken_from(std::span<const Word>& words);
};

// Throws UsageError if there are not so many.
std::span<const Word> take_words(std::span<const Word>& words, std::size_t count);

}  // namespace clino
