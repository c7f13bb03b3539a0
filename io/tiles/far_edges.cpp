#include "io/tiles/far_edges.hpp"

namespace clino {

Index FarEdges::Stretch::bytes() const {
  constexpr Index bookkeeping = 128;
  return area.cells() * Index{sizeof(double)} + bookkeeping;
}

void FarEdges::keep(const Tile& tile, const Rect& area, const HeightBuffer& cells) {
  // A halo's own read is not wanted again.
  if (area.width <= reach_.columns || area.height <= reach_.rows) return;
  const Rect& all = tile.area;
  for (const Rect& edge : {Rect{all.x, all.bottom() - reach_.rows, all.width, reach_.rows},
                           {all.right() - reach_.columns, all.y, reach_.columns, all.height}}) {
    const Rect common = intersection(edge, area);
    if (common.empty()) continue;
    Stretch stretch{common, std::vector<double>(common.cells())};
    const View<double> to = dense_view(stretch.heights.data(), common.size());
    std::visit([&](auto from) { copy_overlap(from, area, to, common); }, cells);

    const std::scoped_lock lock(mutex_);
    bytes_ += stretch.bytes();
    oldest_first_.push_back(stretches_.emplace(&tile, std::move(stretch)));
    for (; bytes_ > most_bytes; oldest_first_.pop_front()) {
      bytes_ -= oldest_first_.front()->second.bytes();
      stretches_.erase(oldest_first_.front());
    }
  }
}

bool FarEdges::recall(const Tile& tile, const Rect& area, const HeightBuffer& cells) {
  if (area.width > reach_.columns && area.height > reach_.rows) return false;
  const std::scoped_lock lock(mutex_);
  const auto [first, end] = stretches_.equal_range(&tile);
  std::vector<Rect> missing{area};
  for (auto one = first; one != end; ++one) missing = without(missing, one->second.area);
  if (!missing.empty()) return false;

  for (auto one = first; one != end; ++one) {
    const Stretch& stretch = one->second;
    const auto from = dense_view(stretch.heights.data(), stretch.area.size());
    std::visit([&](auto to) { copy_overlap(from, stretch.area, to, area); }, cells);
  }
  return true;
}

}  // namespace clino
