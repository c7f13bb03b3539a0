#include "core/pipeline/schedule.hpp"

namespace clino {

WindowList few_windows_in(const Plan& plan, const std::vector<Rect>& areas) {
  // Scattered windows share few chunks, so each costs several times as much as in a full pass.
  const Tiling& windows = plan.windows;
  const Index most = windows.count() / (plan.has_chunks() ? 8 : 1);
  Index room = std::max(most, 16 * std::ssize(areas));
  std::vector<Index> numbers;
  for (const Rect& area : areas) {
    const Rect within = intersection(area, whole(windows.raster));
    if (within.empty()) continue;
    room -= (within.width / windows.piece.width + 1) * (within.height / windows.piece.height + 1);
    if (room < 0) return std::nullopt;
    windows.for_each_in(within, [&](Index column, Index row) {
      numbers.push_back(row * windows.columns() + column);
    });
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  if (numbers.empty()) numbers.push_back(0);  // a pass has at least one window
  return std::ssize(numbers) <= most ? WindowList(std::move(numbers)) : std::nullopt;
}

Rect Schedule::listed(Index order) const {
  const Index number = only_.value()[order];
  return plan_.windows.at(number % plan_.windows.columns(), number / plan_.windows.columns());
}

ScheduledWindow Schedule::next(std::deque<std::shared_ptr<Chunk>>& fresh) {
  ScheduledWindow window{order_, only_ ? listed(order_) : plan_.windows.at(column_, row_), {}};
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

// Returns the area within which a newly read chunk's cells can be used.
Rect Schedule::panel_reach() const {
  const Size raster = plan_.source.size;
  if (only_ || plan_.keep_seams || plan_.source.wrap_columns > 0)
    return grown(whole(raster), plan_.reach);
  const Index width = plan_.windows.piece.width;
  return grown({panel_begin_ * width, 0, (panel_end() - panel_begin_) * width, raster.height},
               plan_.reach);
}

bool Schedule::needed_later(const Rect& chunk, const Rect& window) const {
  const auto serves = [&](const Rect& area) {
    return std::ranges::any_of(rects_for(area), [&](const SourceRect& rect) {
      return !intersection(rect.from, chunk).empty();
    });
  };
  if (only_) return order_ + 1 < count() && serves(listed(order_ + 1));
  const Size raster = plan_.source.size;
  if (window.bottom() < raster.height && chunk.bottom() > window.bottom() - plan_.reach.rows)
    return true;

  // Only windows to the right remain: up to the raster's edge, or the panel's if seams are not
  // kept.
  const Index end = plan_.keep_seams ? raster.width : plan_.windows.at(panel_end() - 1, 0).right();
  return window.right() != end &&
         serves({window.right(), window.y, end - window.right(), window.height});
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
