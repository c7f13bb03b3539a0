#pragma once

#include "io/tiles/other_grids.hpp"

namespace clino {

// What one file of a folder of outputs covers: an input tile, or part of one large raster.
struct OutputTile {
  std::string name;  // of its file, without an extension
  Rect area;
  GeoTransform transform{};
  Index input = 0;  // the tile of the set that it is made from
};

inline Index cells_of(const std::vector<OutputTile>& tiles) {
  Index cells = 0;
  for (const OutputTile& tile : tiles) cells += tile.area.cells();
  return cells;
}

// The cells around an area that no tile of its own grid has.
std::vector<Rect> halo_gaps(const Mosaic& mosaic, const Rect& area);

// Where the tiles that would not open may belong, and so which halos cannot be trusted.
enum class UnopenedTiles { none, in_a_gap, anywhere };

// One output tile's heights, with its halo from its neighbours. A neighbour that cannot be read
// does not stop it: the results that depend on that are left empty.
class TileSource final : public Source {
 public:
  TileSource(Mosaic& mosaic, const OutputTile& output, UnopenedTiles unopened,
             const OtherGrids& other_grids = {});

  [[nodiscard]] SourceLayout layout() const override { return layout_; }
  bool read(const Rect& area, const HeightBuffer& cells) override;
  void expect(const std::vector<Rect>& areas) override;

  // As StoredSource::stored_across_edge(). This and the next are in the set's columns and rows.
  std::optional<StoredLayers> stored(const Rect& area);

  // The results that lack a height, as far as the reading has got. They may overlap.
  [[nodiscard]] std::vector<Rect> unknown_cells();
  [[nodiscard]] bool complete() { return unknown_cells().empty(); }

 private:
  bool read_mosaic(const Rect& area, const HeightBuffer& cells,
                   const std::optional<SourceRect>& side);
  Extent borrow_from(const OtherGrids& other_grids);
  void mark_missing(const Rect& heights);

  Mosaic& mosaic_;
  Rect area_;
  std::shared_ptr<const Tile> own_;
  SourceLayout layout_;
  std::vector<SourceRect> halo_;
  std::vector<std::shared_ptr<const Block>> from_other_grids_;  // interpolated, for the halo

  std::mutex mutex_;
  std::vector<Rect> unknown_;
};

}  // namespace clino
