#include "core/totals/weighted_totals.hpp"

#include <utility>
#include "clino/errors.hpp"

namespace clino {

void refuse_huge_values() {
  throw InputError(
      "The values are too large to be weighted; if the DEM has voids that it does not declare, "
      "give --src-nodata.",
      "src-nodata");
}

void WeightedTotals::add(const WeightedTotals& other) {
  sums.resize(std::max(sums.size(), other.sums.size()));
  for (int place = 0; place < std::ssize(other.sums); ++place) add(place, other.sums[place]);
  histogram.add(other.histogram);
}

void WeightedTotals::append_to(std::vector<Word>& words) const {
  const std::vector<SparseHistogram::Bin> bins = histogram.bins();
  words.insert(words.end(), {sums.size(), bins.size()});
  for (const Int128 one : sums)
    words.insert(words.end(), {static_cast<Word>(one), static_cast<Word>(one >> 64)});
  for (const auto [number, weight] : bins)
    words.insert(words.end(), {static_cast<Word>(number), weight});
}

WeightedTotals WeightedTotals::taken_from(std::span<const Word>& words) {
  const std::span<const Word> counts = take_words(words, 2);
  WeightedTotals weighted;
  for (Word k = 0; k < counts[0]; ++k) {
    const std::span<const Word> halves = take_words(words, 2);
    weighted.sums.push_back(Int128{static_cast<Index>(halves[1])} << 64 | halves[0]);
  }
  std::vector<SparseHistogram::Bin> bins;
  for (Word k = 0; k < counts[1]; ++k) {
    const std::span<const Word> bin = take_words(words, 2);
    bins.push_back({static_cast<Index>(bin[0]), bin[1]});
  }
  weighted.histogram = SparseHistogram(bins);
  return weighted;
}

std::span<const Word> take_words(std::span<const Word>& words, std::size_t count) {
  if (words.size() < count) throw UsageError("These totals are from a job with other settings.");
  return std::exchange(words, words.subspan(count)).first(count);
}

}  // namespace clino
