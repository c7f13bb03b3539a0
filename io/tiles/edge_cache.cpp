#include "io/tiles/edge_cache.hpp"

#include "io/area.hpp"

namespace clino {

Index EdgeCache::Stretch::bytes() const {
  constexpr Index bookkeeping = 128;
  return area.cells() * Index{sizeof(double)} + bookkeeping;
}

Rect EdgeCache::lengthened(const Tile& tile, const Rect& line, const Rect& part) const {
  const Size block = tile.layout.concurrent ? tile.layout.block : tile.area.size();
  Rect longer = part.moved(-tile.area.x, -tile.area.y);
  const auto lengthen = [](Index& start, Index& length, Index step) {
    length = round_up(start % step + length, step);
    start -= start % step;
  };
  line.width <= reach_.columns ? lengthen(longer.y, longer.height, block.height)
                               : lengthen(longer.x, longer.width, block.width);
  return intersection(longer.moved(tile.area.x, tile.area.y), tile.area);
}

void EdgeCache::keep(const Tile& tile, const Rect& area, const HeightBuffer& cells) {
  const Rect& all = tile.area;
  const std::vector<Rect> edges =
      is_line(area)
          ? std::vector{area}
          : std::vector<Rect>{{all.x, all.y, all.width, reach_.rows},
                              {all.x, all.y, reach_.columns, all.height},
                              {all.right() - reach_.columns, all.y, reach_.columns, all.height}};
  for (const Rect& edge : edges) {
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

Rect EdgeCache::recall(const Tile& tile, const Rect& line, const HeightBuffer& cells) {
  const std::scoped_lock lock(mutex_);
  const auto [first, end] = stretches_.equal_range(&tile);
  std::vector<Rect> missing{line};
  for (auto one = first; one != end; ++one) {
    const Stretch& stretch = one->second;
    if (intersection(stretch.area, line).empty()) continue;
    missing = without(missing, stretch.area);
    const auto from = dense_view(stretch.heights.data(), stretch.area.size());
    std::visit([&](auto to) { copy_overlap(from, stretch.area, to, line); }, cells);
  }
  return bounding(std::move(missing));
}

}  // namespace clino
