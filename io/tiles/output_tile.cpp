#include "io/tiles/output_tile.hpp"

#include "core/contract.hpp"
#include "core/pipeline/task.hpp"

namespace clino {

std::vector<Rect> halo_gaps(const Mosaic& mosaic, const Rect& area) {
  std::vector<Rect> gaps = without({grown(area, mosaic.reach())}, area);
  for (const auto& [at, from] : mosaic.halo_around(area)) {
    for (const Tile* tile : mosaic.tiles_in(from))
      gaps = without(gaps, intersection(tile->area, from).moved(at.x - from.x, 0));
  }
  return gaps;
}

TileSource::TileSource(Mosaic& mosaic, const OutputTile& output, UnopenedTiles unopened,
                       const OtherGrids& other_grids)
    : mosaic_(mosaic),
      area_(output.area),
      input_tile_(mosaic.hold(mosaic.tiles().at(output.input))),
      layout_(input_tile_->layout),
      halo_(mosaic.halo_around(area_)) {
  const SourceLayout set = mosaic.layout();
  layout_.size = area_.size();
  layout_.is_double = set.is_double;
  layout_.fixed_bytes = set.fixed_bytes;
  layout_.beyond =
      halo_of(area_, mosaic.reach(), other_grids.empty() ? set.extent() : borrow_from(other_grids));
  layout_.x = area_.x - input_tile_->area.x;
  layout_.y = area_.y - input_tile_->area.y;

  if (unopened == UnopenedTiles::none) return;
  std::vector<Rect> beyond_the_set = without({grown(area_, mosaic.reach())}, area_);
  for (const auto& [around, cells] : halo_) {
    beyond_the_set = without(beyond_the_set, around);
    for (const Rect& gap : mosaic.gaps_in(cells)) mark_missing(gap.moved(around.x - cells.x, 0));
  }
  if (unopened != UnopenedTiles::anywhere) return;
  for (const Rect& line : beyond_the_set) mark_missing(line);
}

// Fills the gaps in the halo with heights interpolated from the other grids. Returns the set's
// extent, with no edge on the sides where another grid continues. The sides are decided for the
// whole input tile, so that an output cut from part of the tile gets the same results.
Extent TileSource::borrow_from(const OtherGrids& other_grids) {
  Extent extent = mosaic_.layout().extent();
  const Rect& tile = input_tile_->area;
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
    if (!any) continue;
    from_other_grids_.push_back(mosaic_.memory().blocks.get(
        {this, gap, layout_.is_double, BlockCache::Keep::no}, [&](const HeightBuffer& cells) {
          std::visit([&](auto to) { copy_cells(dense_view(heights.data(), gap.size()), to); },
                     cells);
          return true;
        }));
  }
  return extent;
}

void TileSource::expect(const std::vector<Rect>& areas) {
  std::vector<Rect> in_set = areas;
  for (Rect& area : in_set) area = area.moved(area_.x, area_.y);
  mosaic_.expect(in_set);
}

void TileSource::mark_missing(const Rect& heights) {
  const std::scoped_lock lock(mutex_);
  unknown_.push_back(grown(heights, mosaic_.reach()));
}

// If `area` is part of the halo, `side` is the side of the halo that contains it.
bool TileSource::read_mosaic(const Rect& area, const HeightBuffer& cells,
                             const std::optional<SourceRect>& side) {
  const Index shift = side ? side->at.x - side->from.x : 0;
  const Mosaic::Reader reader{input_tile_.get(), side ? std::optional(side->from) : std::nullopt,
                              grown(area_, mosaic_.reach()).moved(-shift, 0)};
  const auto on_failure = [&](const Tile& tile, const InputError& error) {
    if (&tile == input_tile_.get()) throw error;
    mark_missing(intersection(tile.area, area).moved(shift, 0));
  };
  return mosaic_.read(area, cells, on_failure, &reader);
}

// A halo is not read until a window needs it, because by then a neighbouring tile may have put
// those cells in the cache.
bool TileSource::read(const Rect& area, const HeightBuffer& cells) {
  const Rect in_set = area.moved(area_.x, area_.y);
  if (encloses(area_, in_set)) return read_mosaic(in_set, cells, std::nullopt);
  assert_that(intersection(area_, in_set).empty(), "a tile and its halo are read apart");
  std::visit(
      [&]<class Height>(View<Height> all) {
        fill_cells(all, not_a_number<Height>);
        for (const SourceRect& side : halo_) {
          const Rect common = intersection(side.at, in_set);
          if (!common.empty())
            read_mosaic(common.moved(side.from.x - side.at.x, 0),
                        all.part(common.moved(-in_set.x, -in_set.y)), side);
        }
      },
      cells);
  for (const auto& block : from_other_grids_) block->copy_to(in_set, cells);
  return true;
}

std::optional<StoredLayers> TileSource::stored(const Rect& area) {
  for (const auto& block : from_other_grids_) {
    if (!intersection(block->area(), area).empty()) return std::nullopt;
  }
  return mosaic_.stored_across_edge(area, mosaic_.layout().extent());
}

std::vector<Rect> TileSource::unknown_cells() {
  const std::scoped_lock lock(mutex_);
  return unknown_;
}

}  // namespace clino
