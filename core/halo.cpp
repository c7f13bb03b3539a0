#include "core/halo.hpp"

namespace clino {

std::vector<SourceRect> source_rects(const Rect& area, Reach reach, const Extent& raster) {
  const Rect wanted = grown(area, reach);
  std::vector<SourceRect> rects;
  const auto add = [&](const Rect& within, Index shift) {
    const Rect at = intersection(wanted, within);
    if (!at.empty()) rects.push_back({at, at.moved(shift, 0)});
  };
  add(grown(whole(raster.size), raster.beyond), 0);

  // A halo may be wider than 360 degrees, so it may wrap more than once.
  const auto [width, height] = raster.size;
  const Index period = raster.wrap_columns;
  const Index overhang = std::max(-wanted.x, wanted.right() - width);
  for (Index shift = period; period > 0 && shift - period < overhang; shift += period) {
    add({-shift, 0, period, height}, shift);
    add({width + shift - period, 0, period, height}, -shift);
  }
  return rects;
}

std::vector<SourceRect> halo_rects(const Rect& area, Reach reach, const Extent& raster) {
  std::vector<SourceRect> rects;
  for (const Rect& side : without({grown(area, reach)}, area)) {
    for (const SourceRect& rect : source_rects(side, {0, 0}, raster)) rects.push_back(rect);
  }
  return rects;
}

Halo halo_of(const Rect& area, Reach reach, const Extent& raster) {
  Halo halo;
  for (const auto& [at, from] : source_rects(area, reach, raster)) {
    halo = {std::max(halo.left, area.x - at.x), std::max(halo.right, at.right() - area.right()),
            std::max(halo.top, area.y - at.y), std::max(halo.bottom, at.bottom() - area.bottom())};
  }
  return halo;
}

}  // namespace clino
