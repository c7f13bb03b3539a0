#include "core/totals/distribution.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace clino {
namespace {

// The value at which a bin starts. This undoes bin_of().
double start_of_bin(Index bin, const TallyRules& rules) {
  if (bin <= histogram_bins)
    return static_cast<double>(bin - rules.zero_bin()) / rules.bins_per_unit;
  const auto in_tail = static_cast<std::uint32_t>(bin - histogram_bins) << tail_shift;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(float{histogram_bins}) + in_tail) /
         rules.bins_per_unit;
}

// Returns the prefix sums of the bins, with a leading 0.
std::vector<Word> running_sums(std::span<const Word> bins) {
  std::vector<Word> sums(bins.size() + 1);
  std::partial_sum(bins.begin(), bins.end(), sums.begin() + 1);
  return sums;
}

class FineHistogram {
 public:
  FineHistogram(std::span<const Word> words, const TallyRules& rules)
      : rules_(rules),
        cells_(running_sums(words.first(rules.bins()))),
        weights_(running_sums(words.last(rules.bins()))) {}

  // Returns the bin that holds a percentile, by the nearest-rank method.
  [[nodiscard]] Index bin_at(int percent) const {
    return std::partition_point(weights_.begin() + 1, weights_.end(),
                                [&](Word weight) {
                                  return weight == 0 ||
                                         Int128{weight} * 100 < Int128{weights_.back()} * percent;
                                }) -
           weights_.begin() - 1;
  }

  [[nodiscard]] Bar bar(Index begin, Index end) const {
    return {start_of_bin(begin, rules_), start_of_bin(end, rules_),
            static_cast<std::int64_t>(cells_[end] - cells_[begin]),
            static_cast<double>(weights_[end] - weights_[begin]) /
                static_cast<double>(weights_.back())};
  }

  // Returns bars of `width` bins, from bin `first` to bin `last`. The two end bars also take in
  // whatever lies beyond them.
  [[nodiscard]] std::vector<Bar> bars(Index first, Index last, Index width) const {
    std::vector<Bar> all;
    for (Index begin = first / width * width; begin <= last; begin += width) {
      const Index end = std::min<Index>(begin + width, rules_.bins());
      const bool opens_down = all.empty() && cells_[begin] > 0;
      const bool opens_up = end > last && cells_[end] < cells_.back();
      all.push_back(bar(opens_down ? 0 : begin, opens_up ? rules_.bins() : end));
      if (opens_down) all.back().from = -INFINITY;
      if (opens_up) all.back().to = INFINITY;
    }
    return all;
  }

  // Returns at most twenty bars that span the 1st to the 99th percentile, so that a few cliffs do
  // not squeeze most of the ground into one bar.
  [[nodiscard]] std::vector<Bar> automatic_bars() const {
    const Index first = bin_at(1);
    const Index last = bin_at(99);
    const auto one_unit = static_cast<Index>(rules_.bins_per_unit);
    Index width = 1;
    // Widths double up to one unit, and then go by 2, 5 and 10.
    for (int step = 0; last / width - first / width >= 18;)
      width = width >= one_unit && step++ % 3 == 1 ? width * 5 / 2 : 2 * width;
    return bars(std::max(first - width, bin_at(0)), std::min(last + width, bin_at(100)), width);
  }

 private:
  const TallyRules& rules_;
  std::vector<Word> cells_;
  std::vector<Word> weights_;  // equal to `cells_`, unless cells are weighted by area
};

}  // namespace

Distribution distribution_of(std::span<const Word> histogram, const TallyRules& rules,
                             const Statistics& all) {
  const double bin = 1.0 / rules.bins_per_unit;
  Distribution result{.bin_width = bin * rules.bins_per_bar, .resolution = bin};
  if (all.count == 0) return result;
  const FineHistogram fine(histogram, rules);
  for (const Bar& bar :
       fine.bars(0, std::min<Index>(fine.bin_at(100), histogram_bins - 1), rules.bins_per_bar)) {
    result.counts.push_back(bar.cells);
    result.shares.push_back(bar.share);
  }
  result.bars = fine.automatic_bars();
  for (const int percent : {1, 5, 10, 25, 50, 75, 90, 95, 99}) {
    const Index at = fine.bin_at(percent);
    const Bar own = fine.bar(at, at + 1);
    const double to = at + 1 == rules.bins() ? all.max : own.to;
    result.percentiles[percent] = std::clamp((own.from + to) / 2, all.min, all.max);
    result.resolution = std::max(result.resolution, to - own.from);
  }
  return result;
}

}  // namespace clino
