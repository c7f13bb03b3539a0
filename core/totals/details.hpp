#pragma once

// What a tally's rows lack: the sums of cells that count by a weight, and percentiles. These are
// integers too.

#include "core/totals/spread.hpp"
#include "core/totals/weights.hpp"

namespace clino {

[[noreturn]] void refuse_huge_values();

// Of a zone, or of the whole raster.
struct Details {
  std::vector<Int128> sums;  // of its shares, if it has any
  Spread spread;

  [[nodiscard]] Int128 at(int place) const { return place < std::ssize(sums) ? sums[place] : 0; }

  void add(int place, Int128 amount) {
    Int128& total = sums[place];
    if (place < sum::values) {
      total = std::max(total, amount);
    } else if (__builtin_add_overflow(total, amount, &total)) {
      refuse_huge_values();
    }
  }
  void add(const Details& other);

  // As plain numbers. The second takes its own from the front.
  void append_to(std::vector<Word>& words) const;
  static Details taken_from(std::span<const Word>& words);
};

// Throws UsageError if there are not so many.
std::span<const Word> take_words(std::span<const Word>& words, std::size_t count);

}  // namespace clino
