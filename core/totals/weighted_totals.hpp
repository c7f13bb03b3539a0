#pragma once

// The totals that do not fit a tally's rows: the sums of cells that count by a weight, and the
// histograms for percentiles. Like the rows, they are integers.

#include "core/totals/sparse_histogram.hpp"
#include "core/totals/weights.hpp"

namespace clino {

[[noreturn]] void refuse_huge_values();

// The weighted totals of one zone, or of the whole raster.
struct WeightedTotals {
  std::vector<Int128> sums;  // indexed by the constants in namespace sum; may be empty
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

  // append_to() serialises the totals. taken_from() reads them back, and removes the words that it
  // has read from the front of `words`.
  void append_to(std::vector<Word>& words) const;
  static WeightedTotals taken_from(std::span<const Word>& words);
};

// Removes and returns the first `count` words. Throws UsageError if there are too few.
std::span<const Word> take_words(std::span<const Word>& words, std::size_t count);

}  // namespace clino
