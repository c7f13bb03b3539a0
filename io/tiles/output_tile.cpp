#include "io/tiles/output_tile.hpp"

#include "core/task.hpp"

namespace clino {

class OutputTileSource::Blanker final : public Sink, public SinkLane {
 public:
  Blanker(OutputTileSource& source, Sink& next, float nodata)
      : source_(source), next_(next), nodata_(nodata) {}

  std::unique_ptr<SinkLane> open_lane() override {
    auto lane = std::make_unique<Blanker>(source_, next_, nodata_);
    lane->lane_ = next_.open_lane();
    return lane;
  }

  // A window's heights are all read by now, so any that are missing are known.
  void encode(const Rect& window, View<float> cells) override {
    {
      const std::scoped_lock lock(source_.mutex_);
      for (const Rect& results : source_.to_blank_) {
        const Rect common = intersection(results, window);
        if (!common.empty()) fill_cells(cells.part(common.moved(-window.x, -window.y)), nodata_);
      }
    }
    lane_->encode(window, cells);
  }
  void encode_void(const Rect& window) override { lane_->encode_void(window); }
  void write() override { lane_->write(); }

  // Heights that a GPU finds missing make it decline the window.
  [[nodiscard]] std::optional<Encoding> encoding(const Rect& window) override {
    const std::scoped_lock lock(source_.mutex_);
    const bool whole =
        std::all_of(source_.to_blank_.begin(), source_.to_blank_.end(),
                    [&](const Rect& blank) { return intersection(blank, window).empty(); });
    return whole ? next_.encoding(window) : std::nullopt;
  }

 private:
  OutputTileSource& source_;
  Sink& next_;
  float nodata_;
  std::unique_ptr<SinkLane> lane_;
};

std::vector<Rect> halo_gaps(const Mosaic& mosaic, const Rect& area) {
  std::vector<Rect> gaps = without({grown(area, mosaic.reach())}, area);
  for (const auto& [at, from] : mosaic.halo_around(area)) {
    for (const Tile* tile : mosaic.tiles_in(from))
      gaps = without(gaps, intersection(tile->area, from).moved(at.x - from.x, 0));
  }
  return gaps;
}

OutputTileSource::OutputTileSource(Mosaic& mosaic, const OutputTile& output, UnopenedTiles unopened,
                                   const Surroundings& other_grids)
    : mosaic_(mosaic),
      area_(output.area),
      own_(mosaic.hold(mosaic.tiles().at(output.input))),
      layout_(own_->layout),
      halo_(mosaic.halo_around(area_)) {
  const SourceLayout set = mosaic.layout();
  layout_.size = area_.size();
  layout_.wide = set.wide;
  layout_.standing_bytes = set.standing_bytes;
  layout_.beyond =
      halo_of(area_, mosaic.reach(), other_grids.empty() ? set.extent() : borrow_from(other_grids));
  layout_.x = area_.x - own_->area.x;
  layout_.y = area_.y - own_->area.y;

  if (unopened == UnopenedTiles::none) return;
  std::vector<Rect> beyond_the_set = without({grown(area_, mosaic.reach())}, area_);
  for (const auto& [around, cells] : halo_) {
    beyond_the_set = without(beyond_the_set, around);
    for (const Rect& gap : mosaic.gaps_in(cells)) mark_missing(gap.moved(around.x - cells.x, 0));
  }
  if (unopened != UnopenedTiles::anywhere) return;
  for (const Rect& line : beyond_the_set) mark_missing(line);
}

// Returns the set's extent, with no edge on those sides where another grid goes on. That is decided
// for the whole input tile, so that a part of it has the same results.
Extent OutputTileSource::borrow_from(const Surroundings& other_grids) {
  Extent extent = mosaic_.layout().extent();
  const Rect& tile = own_->area;
  const Reach reach = mosaic_.reach();
  const Rect needed = grown(area_, reach);
  if (intersection(needed, tile) == needed) return extent;
  const std::array<std::pair<Rect, Index*>, 4> sides{
      {{{-reach.columns, tile.y, reach.columns, tile.height}, &extent.beyond.left},
       {{extent.size.width, tile.y, reach.columns, tile.height}, &extent.beyond.right},
       {{tile.x, -reach.rows, tile.width, reach.rows}, &extent.beyond.top},
       {{tile.x, extent.size.height, tile.width, reach.rows}, &extent.beyond.bottom}}};
  for (const Rect& gap : halo_gaps(mosaic_, tile)) {
    std::vector<double> heights =
        other_grids.interpolated(gap, [&](const Tile&, const InputError&) {
          if (!intersection(gap, needed).empty()) mark_missing(gap);
        });
    bool any = false;
    for (Index k = 0; k < gap.cells(); ++k) {
      if (std::isnan(heights[k])) continue;
      any = true;
      for (const auto& [side, lines] : sides) {
        const bool is_wrapped = extent.wrap_columns > 0 && side.y == tile.y;
        if (!is_wrapped &&
            !intersection(side, {gap.x + k % gap.width, gap.y + k / gap.width, 1, 1}).empty())
          *lines = side.y == tile.y ? reach.columns : reach.rows;
      }
    }
    if (any) borrowed_.emplace_back(gap, std::move(heights));
  }
  return extent;
}

void OutputTileSource::expect(const std::vector<Rect>& areas) {
  std::vector<Rect> in_set = areas;
  for (Rect& area : in_set) area = area.moved(area_.x, area_.y);
  mosaic_.expect(in_set);
}

void OutputTileSource::mark_missing(const Rect& heights) {
  const std::scoped_lock lock(mutex_);
  to_blank_.push_back(grown(heights, mosaic_.reach()).moved(-area_.x, -area_.y));
}

bool OutputTileSource::read_mosaic(const Rect& area, const HeightBuffer& cells, Index shift) {
  return mosaic_.read(area, cells, [&](const Tile& tile, const InputError& error) {
    if (&tile == own_.get()) throw error;
    mark_missing(intersection(tile.area, area).moved(shift, 0));
  });
}

std::vector<SourceRect> OutputTileSource::parts_of(const Rect& area) const {
  std::vector<SourceRect> parts = halo_;
  parts.push_back({area_, area_});
  for (auto& [at, from] : parts) {
    const Rect common = intersection(at, area.moved(area_.x, area_.y));
    from = common.moved(from.x - at.x, 0);
    at = common.moved(-area_.x - area.x, -area_.y - area.y);
  }
  std::erase_if(parts, [](const SourceRect& part) { return part.at.empty(); });
  return parts;
}

// Halos are read no sooner than a window needs them, for by then a neighbour may have kept them.
bool OutputTileSource::read(const Rect& area, const HeightBuffer& cells) {
  if (intersection(area, whole(layout_.size)) == area)
    return read_mosaic(area.moved(area_.x, area_.y), cells, 0);
  std::visit(
      [&]<class Height>(View<Height> all) {
        fill_cells(all, not_a_number<Height>);
        for (const auto& [at, from] : parts_of(area))
          read_mosaic(from, all.part(at), area_.x + area.x + at.x - from.x);
        for (const auto& [gap, heights] : borrowed_)
          copy_overlap(dense_view(heights.data(), gap.size()), gap, all,
                       area.moved(area_.x, area_.y));
      },
      cells);
  return true;
}

std::optional<StoredLayers> OutputTileSource::stored(const Rect& area) {
  // One call where no halo wraps, so that no block is listed both for the tile and for its halo.
  const Rect in_set = area.moved(area_.x, area_.y);
  for (const auto& [gap, heights] : borrowed_) {
    if (!intersection(gap, in_set).empty()) return std::nullopt;
  }
  StoredLayers layers;
  for (const auto& [at, from] : source_rects(in_set, {0, 0}, mosaic_.layout().extent())) {
    const std::optional<StoredLayers> more = mosaic_.stored(from);
    if (!more) return std::nullopt;
    layers.add(*more, at.x - in_set.x, at.y - in_set.y);
  }
  return layers;
}

std::unique_ptr<Sink> OutputTileSource::blanking(Sink& next, float nodata) {
  return std::make_unique<Blanker>(*this, next, nodata);
}

bool OutputTileSource::complete() {
  const std::scoped_lock lock(mutex_);
  return to_blank_.empty();
}

}  // namespace clino
