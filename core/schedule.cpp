#include "core/schedule.hpp"

namespace clino {

ScheduledWindow Schedule::next(std::deque<std::shared_ptr<Chunk>>& fresh) {
  ScheduledWindow window{order_, plan_.windows.at(column_, row_), {}};
  const Size raster = plan_.source.size;
  const Rect& area = window.area;
  const Rect reach = intersection(grown(area, 1), whole(raster));

  std::vector<Index> ids;
  const auto need = [&](const Rect& cells) {
    plan_.chunks.for_each_in(cells, [&](Index column, Index row) {
      ids.push_back(row * plan_.chunks.columns() + column);
    });
  };
  need(reach);
  if (const Index period = plan_.source.wrap_columns; period > 0) {
    if (area.x == 0) need({period - 1, reach.y, 1, reach.height});
    if (area.right() == raster.width) need({raster.width - period, reach.y, 1, reach.height});
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  }

  for (const Index id : ids) {
    std::shared_ptr<Chunk>& chunk = held_[id];
    if (!chunk) {
      const Index columns = plan_.chunks.columns();
      chunk = fresh.emplace_back(std::make_shared<Chunk>());
      chunk->area = intersection(plan_.chunks.at(id % columns, id / columns), panel_reach());
    }
    window.chunks.push_back(chunk);
    if (!needed_later(chunk->area, area)) held_.erase(id);
  }
  advance();
  return window;
}

Index Schedule::panel_end() const {
  return std::min(panel_begin_ + plan_.panel_windows, plan_.windows.columns());
}

// The cells that a chunk read now can be of use for.
Rect Schedule::panel_reach() const {
  const Size raster = plan_.source.size;
  if (plan_.keep_seams || plan_.source.wrap_columns > 0) return whole(raster);
  const Index width = plan_.windows.piece.width;
  return {panel_begin_ * width - 1, 0, (panel_end() - panel_begin_) * width + 2, raster.height};
}

bool Schedule::needed_later(const Rect& chunk, const Rect& window) const {
  const Size raster = plan_.source.size;
  if (window.bottom() < raster.height && chunk.bottom() >= window.bottom()) return true;

  // What remains are the windows to the right, as far as this chunk may serve.
  const Index end = plan_.keep_seams ? raster.width : plan_.windows.at(panel_end() - 1, 0).right();
  if (window.right() == end) return false;
  if (chunk.right() >= window.right() && chunk.x <= end) return true;
  const Index east_halo = raster.width - plan_.source.wrap_columns;
  return end == raster.width && chunk.x <= east_halo && east_halo < chunk.right();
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
