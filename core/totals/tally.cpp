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

void Tally::start(const Rect& window, SharedGround shared) {
  first_column_ = 0;
  spans_.clear();
  shares_.clear();
  zones_.clear();
  rows_.clear();
  width_ = window.width;
  with_another_grid_ = shared.with_another_grid;
  split_ = std::move(shared.split);
  sharing_.assign(shared.cells.empty() && split_.empty() ? 0 : window.cells(), 0);
  for (const SplitCell& cell : split_) {
    if (cell.centre_is_shared) shared.cells.push_back({cell.x, cell.y, 1, 1});
  }
  for (const Rect& cells : shared.cells) {
    const Rect common = intersection(cells, window).moved(-window.x, -window.y);
    if (common.empty()) continue;
    fill_cells(dense_view(sharing_.data(), window.size()).part(common),
               std::uint8_t{centre_is_shared});
    add_spans(common, 1);
  }
  for (const SplitCell& cell : split_)
    sharing_[(cell.y - window.y) * width_ + cell.x - window.x] |= is_split;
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

void Tally::cover(ZoneId zone, Index y, Index begin, Index end, bool takes_parts) {
  const std::int32_t row = row_of(zone);
  begin += first_column_;
  end += first_column_;
  const int left_out = centre_is_shared | (takes_parts ? is_split : 0);
  for (Index x = begin; !sharing_.empty() && x < end; ++x) {
    if ((sharing_[y * width_ + x] & left_out) == 0) continue;
    add_spans({begin, y, x - begin, 1}, row);
    begin = x + 1;
  }
  add_spans({begin, y, end - begin, 1}, row);
}

void Tally::cover(ZoneId zone, Share share) {
  row_of(zone);  // the zone has met the window, even if this cell is shared
  if (sharing_.empty() || sharing_[share.y * width_ + first_column_ + share.x] == 0)
    cover_part(zone, share);
}

void Tally::cover_part(ZoneId zone, Share share) {
  share.row = row_of(zone);
  share.x += static_cast<std::int32_t>(first_column_);
  shares_.push_back(share);
}

void Tally::cover_as(const Tally& other) {
  spans_ = other.spans_;
  shares_ = other.shares_;
  zones_ = other.zones_;
}

void Tally::prepare() {
  sort_by_row(spans_, row_count());
  sort_by_row(shares_, row_count());
  weighted_.clear();
  words_.assign(histogram_start() + rules_.histogram_words(), 0);
}

}  // namespace clino
