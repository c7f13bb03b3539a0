#include "io/tiles/piece_source.hpp"

#include "core/task.hpp"

namespace clino {

std::vector<RimPart> rim_of(const Rect& area, const SourceLayout& set) {
  std::vector<RimPart> parts;
  const auto [width, height] = set.size;
  const Index period = set.wrap_columns;
  for (const Rect& side : without({grown(area, 1)}, area)) {
    const auto add = [&](const Rect& within, Index shift) {
      const Rect around = intersection(side, within);
      if (!around.empty()) parts.push_back({around, around.moved(shift, 0)});
    };
    add(whole(set.size), 0);
    if (period == 0) continue;
    add({-1, 0, 1, height}, period);
    add({width, 0, 1, height}, -period);
  }
  return parts;
}

class PieceSource::Blanker final : public Sink, public SinkLane {
 public:
  Blanker(PieceSource& source, Sink& next, float nodata)
      : source_(source), next_(next), nodata_(nodata) {}

  std::unique_ptr<SinkLane> open_lane() override {
    auto lane = std::make_unique<Blanker>(source_, next_, nodata_);
    lane->lane_ = next_.open_lane();
    return lane;
  }

  // A window's heights are all read by now, so every doubt that concerns it is known.
  void encode(const Rect& window, View<float> cells) override {
    {
      const std::scoped_lock lock(source_.mutex_);
      for (const Rect& doubtful : source_.doubtful_) {
        const Rect common = intersection(doubtful, window);
        if (!common.empty()) fill_cells(cells.part(common.moved(-window.x, -window.y)), nodata_);
      }
    }
    lane_->encode(window, cells);
  }
  void encode_void(const Rect& window) override { lane_->encode_void(window); }
  void write() override { lane_->write(); }

 private:
  PieceSource& source_;
  Sink& next_;
  float nodata_;
  std::unique_ptr<SinkLane> lane_;
};

PieceSource::PieceSource(Mosaic& mosaic, const Piece& piece, Unplaced unplaced)
    : mosaic_(mosaic),
      area_(piece.area),
      own_(mosaic.tiles().at(piece.tile)),
      layout_(own_.layout) {
  const SourceLayout set = mosaic.layout();
  const bool wraps = set.wrap_columns > 0;
  layout_.size = area_.size();
  layout_.wide = set.wide;
  layout_.standing_bytes = set.standing_bytes;
  layout_.rim = {wraps || area_.x > 0, wraps || area_.right() < set.size.width, area_.y > 0,
                 area_.bottom() < set.size.height};

  std::vector<Rect> beyond_the_set = without({grown(area_, 1)}, area_);
  for (const auto& [around, cells] : rim_of(area_, set)) {
    std::vector<double> heights(cells.cells(), NAN);
    std::vector<float> narrow(heights.begin(), heights.end());
    const Index shift = around.x - cells.x;
    if (set.wide) {
      read_mosaic(cells, dense_view(heights.data(), cells.size()), shift);
    } else {
      read_mosaic(cells, dense_view(narrow.data(), cells.size()), shift);
      heights.assign(narrow.begin(), narrow.end());
    }
    rim_.emplace_back(around.moved(-area_.x, -area_.y), std::move(heights));
    beyond_the_set = without(beyond_the_set, around);
    if (unplaced == Unplaced::nothing) continue;
    for (const Rect& gap : mosaic.gaps_in(cells)) doubt(gap.moved(shift, 0));
  }
  if (unplaced != Unplaced::may_lie_anywhere) return;
  for (const Rect& line : beyond_the_set) doubt(line);
}

void PieceSource::doubt(const Rect& heights) {
  const std::scoped_lock lock(mutex_);
  doubtful_.push_back(grown(heights, 1).moved(-area_.x, -area_.y));
}

bool PieceSource::read_mosaic(const Rect& area, const HeightBuffer& cells, Index shift) {
  return mosaic_.read(area, cells, [&](const Tile& tile, const InputError& error) {
    if (&tile == &own_) throw error;
    doubt(intersection(tile.area, area).moved(shift, 0));
  });
}

bool PieceSource::read(const Rect& area, const HeightBuffer& cells) {
  if (intersection(area, whole(layout_.size)) == area)
    return read_mosaic(area.moved(area_.x, area_.y), cells, 0);
  for (const auto& [line, heights] : rim_) {
    const auto from = dense_view(heights.data(), line.size());
    std::visit([&, &at = line](auto to) { copy_overlap(from, at, to, area); }, cells);
  }
  return true;
}

std::unique_ptr<Sink> PieceSource::blanking(Sink& next, float nodata) {
  return std::make_unique<Blanker>(*this, next, nodata);
}

bool PieceSource::complete() {
  const std::scoped_lock lock(mutex_);
  return doubtful_.empty();
}

}  // namespace clino
