#include "core/schedule.hpp"

namespace clino {

ScheduledWindow Schedule::next(std::deque<std::shared_ptr<Chunk>>& fresh) {
  ScheduledWindow window{order_, plan_.windows.at(column_, row_), {}};
  const Rect& area = window.area;

  std::vector<Index> ids;
  for (const auto& [at, from] : rects_for(area)) {
    plan_.chunks.for_each_in(from, [&](Index id) { ids.push_back(id); });
  }
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());

  for (const Index id : ids) {
    std::shared_ptr<Chunk>& chunk = held_[id];
    if (!chunk) {
      chunk = fresh.emplace_back(std::make_shared<Chunk>());
      chunk->area = intersection(plan_.chunks.at(id), panel_reach());
    }
    window.chunks.push_back(chunk);
    if (!needed_later(chunk->area, area)) held_.erase(id);
  }
  advance();
  return window;
}

std::vector<SourceRect> Schedule::rects_for(const Rect& area) const {
  if (!plan_.has_chunks()) return {};
  return source_rects(area, plan_.reach, plan_.source.in_chunks());
}

Index Schedule::panel_end() const {
  return std::min(panel_begin_ + plan_.panel_windows, plan_.windows.columns());
}

// The cells that a chunk read now can be of use for.
Rect Schedule::panel_reach() const {
  const Size raster = plan_.source.size;
  if (plan_.keep_seams || plan_.source.wrap_columns > 0) return grown(whole(raster), plan_.reach);
  const Index width = plan_.windows.piece.width;
  return grown({panel_begin_ * width, 0, (panel_end() - panel_begin_) * width, raster.height},
               plan_.reach);
}

bool Schedule::needed_later(const Rect& chunk, const Rect& window) const {
  const Size raster = plan_.source.size;
  if (window.bottom() < raster.height && chunk.bottom() > window.bottom() - plan_.reach.rows)
    return true;

  // What remains are the windows to the right, as far as this chunk may serve.
  const Index end = plan_.keep_seams ? raster.width : plan_.windows.at(panel_end() - 1, 0).right();
  if (window.right() == end) return false;
  const auto rects = rects_for({window.right(), window.y, end - window.right(), window.height});
  return std::any_of(rects.begin(), rects.end(), [&](const SourceRect& rect) {
    return !intersection(rect.from, chunk).empty();
  });
}

void Schedule::advance() {
  ++order_;
  if (++column_ < panel_end()) return;
  if (++row_ == plan_.windows.rows()) {
    row_ = 0;
    panel_begin_ = panel_end();
  }
  column_ = panel_begin_;
}

}  // namespace clino
