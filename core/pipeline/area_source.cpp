#include "core/pipeline/area_source.hpp"

namespace clino {

AreaSource::AreaSource(Source& all, const Rect& area, Reach reach,
                       std::function<bool(const Rect&)> is_needed)
    : all_(all),
      extent_(all.layout().extent()),
      area_(area),
      reach_(reach),
      is_needed_(std::move(is_needed)),
      layout_(all.layout()) {
  layout_.size = area.size();
  layout_.wrap_columns = 0;
  layout_.beyond = halo_of(area, reach, extent_);
  layout_.beyond_in_chunks = true;
  // West of the raster's edge, the grid of blocks is extended as if the raster went on.
  const Index step = layout_.period.value_or(layout_.block).width;
  layout_.x = area.x + round_up(std::max<Index>(layout_.beyond.left - area.x, 0), step);
  layout_.y = area.y;
}

std::vector<SourceRect> AreaSource::parts_of(const Rect& area) const {
  const Rect in_all = area.moved(area_.x, area_.y);
  if (is_needed_ && !is_needed_(grown(in_all, reach_))) return {};
  std::vector<SourceRect> parts = source_rects(in_all, {0, 0}, extent_);
  for (SourceRect& part : parts) part.at = part.at.moved(-in_all.x, -in_all.y);
  return parts;
}

bool AreaSource::read(const Rect& area, const HeightBuffer& cells) {
  const std::vector<SourceRect> parts = parts_of(area);
  if (parts.size() == 1) return all_.read(parts.front().from, cells);
  std::visit(
      [&]<class Height>(View<Height> view) {
        for (const auto& [at, from] : parts) {
          if (!all_.read(from, view.part(at))) fill_cells(view.part(at), not_a_number<Height>);
        }
      },
      cells);
  return !parts.empty();
}

std::optional<std::vector<Rect>> AreaSource::occupied() {
  if (intersection(area_, whole(extent_.size)) != area_) return std::nullopt;
  std::optional<std::vector<Rect>> areas = all_.occupied();
  for (Rect& area : areas ? std::span(*areas) : std::span<Rect>())
    area = area.moved(-area_.x, -area_.y);
  return areas;
}

void AreaSource::expect(const std::vector<Rect>& areas) {
  std::vector<Rect> in_all;
  for (const Rect& area : areas) {
    for (const SourceRect& part : parts_of(area)) in_all.push_back(part.from);
  }
  all_.expect(in_all);
}

}  // namespace clino
