#pragma once

#include "io/tiles/other_grids.hpp"

namespace clino {

// The area that one file in an output folder covers: an input tile, or part of one large raster.
struct OutputTile {
  std::string name;  // the file's name, without an extension
  Rect area;
  GeoTransform transform{};
  Index input = 0;  // index in the set of the input tile that it is made from
};

inline Index cells_of(const std::vector<OutputTile>& tiles) {
  Index cells = 0;
  for (const OutputTile& tile : tiles) cells += tile.area.cells();
  return cells;
}

// Returns the parts of the halo around `area` that no tile of the mosaic covers.
std::vector<Rect> halo_gaps(const Mosaic& mosaic, const Rect& area);

// Where the input tiles that failed to open might lie. Halo cells in those places cannot be
// trusted.
enum class UnopenedTiles { none, in_a_gap, anywhere };

// The source of one output tile's heights, with the halo read from neighbouring tiles. An
// unreadable neighbour is not an error here: the results that depend on it are left empty.
class TileSource final : public Source {
 public:
  TileSource(Mosaic& mosaic, const OutputTile& output, UnopenedTiles unopened,
             const OtherGrids& other_grids = {});

  [[nodiscard]] SourceLayout layout() const override { return layout_; }
  bool read(const Rect& area, const HeightBuffer& cells) override;
  void expect(const std::vector<Rect>& areas) override;

  // See StoredSource::stored_across_edge(). `area` is in the set's columns and rows.
  std::optional<StoredLayers> stored(const Rect& area);

  // Returns the areas whose results depend on a height that could not be read, as found so far. The
  // areas are in the set's columns and rows, and may overlap.
  [[nodiscard]] std::vector<Rect> unknown_cells();
  [[nodiscard]] bool complete() { return unknown_cells().empty(); }

 private:
  bool read_mosaic(const Rect& area, const HeightBuffer& cells,
                   const std::optional<SourceRect>& side);
  Extent borrow_from(const OtherGrids& other_grids);
  void mark_missing(const Rect& heights);

  Mosaic& mosaic_;
  Rect area_;
  std::shared_ptr<const Tile> input_tile_;
  SourceLayout layout_;
  std::vector<SourceRect> halo_;
  std::vector<std::shared_ptr<const Block>> from_other_grids_;  // interpolated, for the halo

  std::mutex mutex_;
  std::vector<Rect> unknown_;
};

}  // namespace clino
