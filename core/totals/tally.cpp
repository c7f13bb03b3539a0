#include "core/totals/tally.hpp"

#include <numeric>

namespace clino {

void Tally::start(const Rect& window, const std::vector<Rect>& counted_elsewhere) {
  first_column_ = 0;
  spans_.clear();
  zones_.clear();
  rows_.clear();
  elsewhere_.clear();
  for (const Rect& cells : counted_elsewhere) {
    const Rect common = intersection(cells, window).moved(-window.x, -window.y);
    if (!common.empty()) add_spans(elsewhere_.emplace_back(common), 1);
  }
}

void Tally::add_spans(const Rect& cells, std::int32_t row) {
  for (Index y = cells.y; y < cells.bottom(); ++y) {
    for (Index x = cells.x; x < cells.right(); x += longest_span) {
      spans_.push_back({static_cast<std::int32_t>(x), static_cast<std::int32_t>(y),
                        static_cast<std::int32_t>(std::min(longest_span, cells.right() - x)), row});
    }
  }
}

void Tally::cover(ZoneId zone, Index y, Index begin, Index end) {
  const auto [entry, is_new] = rows_.try_emplace(zone, first_zone + zones_.size());
  if (is_new) zones_.push_back(zone);
  const Rect run{first_column_ + begin, y, end - begin, 1};
  if (elsewhere_.empty()) return add_spans(run, entry->second);
  std::vector<Rect> own{run};
  for (const Rect& cells : elsewhere_) {
    if (!intersection(cells, run).empty()) own = without(own, cells);
  }
  for (const Rect& cells : own) add_spans(cells, entry->second);
}

void Tally::prepare() {
  std::vector<std::size_t> next(first_zone + zones_.size() + 1);
  for (const Span& span : spans_) ++next[span.row + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Span> sorted(spans_.size());
  for (const Span& span : spans_) sorted[next[span.row]++] = span;
  spans_.swap(sorted);
  words_.assign(histogram_start() + (rules_.bins_per_unit > 0 ? histogram_bins : 0), 0);
}

}  // namespace clino
