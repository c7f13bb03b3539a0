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

 private:
  OutputTileSource& source_;
  Sink& next_;
  float nodata_;
  std::unique_ptr<SinkLane> lane_;
};

OutputTileSource::OutputTileSource(Mosaic& mosaic, const OutputTile& output, UnopenedTiles unopened)
    : mosaic_(mosaic),
      area_(output.area),
      own_(mosaic.tiles().at(output.input)),
      layout_(own_.layout) {
  const SourceLayout set = mosaic.layout();
  layout_.size = area_.size();
  layout_.wide = set.wide;
  layout_.standing_bytes = set.standing_bytes;
  layout_.beyond = halo_of(area_, mosaic.reach(), set.extent());

  std::vector<Rect> beyond_the_set = without({grown(area_, mosaic.reach())}, area_);
  for (const auto& [around, cells] : mosaic.halo_around(area_)) {
    std::vector<double> heights(cells.cells(), NAN);
    std::vector<float> narrow(heights.begin(), heights.end());
    const Index shift = around.x - cells.x;
    if (set.wide) {
      read_mosaic(cells, dense_view(heights.data(), cells.size()), shift);
    } else {
      read_mosaic(cells, dense_view(narrow.data(), cells.size()), shift);
      heights.assign(narrow.begin(), narrow.end());
    }
    halo_.emplace_back(around.moved(-area_.x, -area_.y), std::move(heights));
    beyond_the_set = without(beyond_the_set, around);
    if (unopened == UnopenedTiles::none) continue;
    for (const Rect& gap : mosaic.gaps_in(cells)) mark_missing(gap.moved(shift, 0));
  }
  if (unopened != UnopenedTiles::anywhere) return;
  for (const Rect& line : beyond_the_set) mark_missing(line);
}

void OutputTileSource::mark_missing(const Rect& heights) {
  const std::scoped_lock lock(mutex_);
  to_blank_.push_back(grown(heights, mosaic_.reach()).moved(-area_.x, -area_.y));
}

bool OutputTileSource::read_mosaic(const Rect& area, const HeightBuffer& cells, Index shift) {
  return mosaic_.read(area, cells, [&](const Tile& tile, const InputError& error) {
    if (&tile == &own_) throw error;
    mark_missing(intersection(tile.area, area).moved(shift, 0));
  });
}

bool OutputTileSource::read(const Rect& area, const HeightBuffer& cells) {
  if (intersection(area, whole(layout_.size)) == area)
    return read_mosaic(area.moved(area_.x, area_.y), cells, 0);
  for (const auto& [line, heights] : halo_) {
    const auto from = dense_view(heights.data(), line.size());
    std::visit([&, &at = line](auto to) { copy_overlap(from, at, to, area); }, cells);
  }
  return true;
}

std::unique_ptr<Sink> OutputTileSource::blanking(Sink& next, float nodata) {
  return std::make_unique<Blanker>(*this, next, nodata);
}

bool OutputTileSource::complete() {
  const std::scoped_lock lock(mutex_);
  return to_blank_.empty();
}

}  // namespace clino
