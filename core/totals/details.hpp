#pragma once

// What the host gathers from a window's cells, beside the backend's tally: the cells that count by
// a weight, and percentiles. These are integers too.

#include "core/totals/spread.hpp"
#include "core/totals/tally.hpp"

namespace clino {

// The weight of a whole cell, a metre of a line, or a point.
inline constexpr double unit_weight = 0x1p32;

// The places in Details::sums. The moments are in steps, times weights.
namespace sum {
enum { lowest, highest, values, squares, sines, cosines, own_area, levels };
constexpr int cells(int level) {
  return levels + 3 * level;
}
constexpr int weight(int level) {
  return cells(level) + 1;
}
constexpr int area(int level) {
  return cells(level) + 2;
}
}  // namespace sum

// Of a zone, or of the whole raster.
struct Details {
  std::vector<Int128> sums;  // of its shares, if it has any
  Spread spread;

  [[nodiscard]] Int128 at(int place) const { return place < std::ssize(sums) ? sums[place] : 0; }

  void add(const Details& other);

  // As plain numbers. The second takes its own from the front.
  void append_to(std::vector<Word>& words) const;
  static Details taken_from(std::span<const Word>& words);
};

// Throws UsageError if there are not so many.
std::span<const Word> take_words(std::span<const Word>& words, std::size_t count);

// A window's results.
struct Counted {
  View<const float> cells;  // with no data if they are all void
  float nodata;
  MetricView metric;
  double metres_per_step;  // of height, which the metric holds
  bool with_own_areas;     // of the zones' cells, valid or not
};

// For each row of the tally; or none, if nothing asks for any.
std::vector<Details> details_of(const Tally& tally, const Counted& window);

}  // namespace clino
