#include "core/tally.hpp"

#include <numeric>

namespace clino {

void Tally::clear() {
  spans_.clear();
  zones_.clear();
  rows_.clear();
}

void Tally::cover(ZoneId zone, Index y, Index begin, Index end) {
  const auto [entry, is_new] = rows_.try_emplace(zone, zones_.size() + 1);
  if (is_new) zones_.push_back(zone);
  for (Index x = begin; x < end; x += longest_span) {
    spans_.push_back({static_cast<std::int32_t>(x), static_cast<std::int32_t>(y),
                      static_cast<std::int32_t>(std::min(longest_span, end - x)), entry->second});
  }
}

void Tally::prepare() {
  std::vector<std::size_t> next(zones_.size() + 2);
  for (const Span& span : spans_) ++next[span.row + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Span> sorted(spans_.size());
  for (const Span& span : spans_) sorted[next[span.row]++] = span;
  spans_.swap(sorted);
  words_.assign(histogram_start() + (rules_.bins_per_unit > 0 ? histogram_bins : 0), 0);
}

}  // namespace clino
