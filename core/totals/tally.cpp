#include "core/totals/tally.hpp"

#include <numeric>

namespace clino {
namespace {

template <class Item>
void sort_by_row(std::vector<Item>& items, std::size_t rows) {
  if (std::ranges::is_sorted(items, {}, &Item::row)) return;
  std::vector<std::size_t> next(rows + 1);
  for (const Item& item : items) ++next[item.row + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Item> sorted(items.size());
  for (const Item& item : items) sorted[next[item.row]++] = item;
  items.swap(sorted);
}

}  // namespace

void Tally::start(const Rect& window, const std::vector<Rect>& counted_elsewhere) {
  first_column_ = 0;
  spans_.clear();
  shares_.clear();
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

std::int32_t Tally::row_of(ZoneId zone) {
  if (!zones_.empty() && zones_.back() == zone)
    return static_cast<std::int32_t>(first_zone + zones_.size() - 1);
  const auto [entry, is_new] = rows_.try_emplace(zone, first_zone + zones_.size());
  if (is_new) zones_.push_back(zone);
  return entry->second;
}

void Tally::cover(ZoneId zone, Index y, Index begin, Index end) {
  const std::int32_t row = row_of(zone);
  const Rect run{first_column_ + begin, y, end - begin, 1};
  if (elsewhere_.empty()) return add_spans(run, row);
  std::vector<Rect> own{run};
  for (const Rect& cells : elsewhere_) {
    if (!intersection(cells, run).empty()) own = without(own, cells);
  }
  for (const Rect& cells : own) add_spans(cells, row);
}

void Tally::cover(ZoneId zone, Share share) {
  share.row = row_of(zone);
  share.x += static_cast<std::int32_t>(first_column_);
  const auto holds_it = [&](const Rect& cells) {
    return !intersection(cells, {share.x, share.y, 1, 1}).empty();
  };
  if (std::ranges::none_of(elsewhere_, holds_it)) shares_.push_back(share);
}

void Tally::cover_as(const Tally& other) {
  spans_ = other.spans_;
  shares_ = other.shares_;
  zones_ = other.zones_;
}

void Tally::prepare() {
  sort_by_row(spans_, row_count());
  sort_by_row(shares_, row_count());
  details_.clear();
  words_.assign(histogram_start() + (rules_.bins_per_unit > 0 ? histogram_bins : 0), 0);
}

}  // namespace clino
