#pragma once

#include "core/sink.hpp"
#include "io/tiles/surroundings.hpp"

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
class OutputTileSource final : public Source {
 public:
  OutputTileSource(Mosaic& mosaic, const OutputTile& output, UnopenedTiles unopened,
                   const Surroundings& other_grids = {});

  [[nodiscard]] SourceLayout layout() const override { return layout_; }
  bool read(const Rect& area, const HeightBuffer& cells) override;
  void expect(const std::vector<Rect>& areas) override;
  std::optional<StoredLayers> stored(const Rect& area) override;

  // Empties those results on their way to `next`.
  [[nodiscard]] std::unique_ptr<Sink> blanking(Sink& next, float nodata);

  [[nodiscard]] bool complete();

 private:
  class Blanker;

  // The parts of an area of the tile and its halo, each with where it lies in the set.
  [[nodiscard]] std::vector<SourceRect> parts_of(const Rect& area) const;
  bool read_mosaic(const Rect& area, const HeightBuffer& cells, Index shift);
  Extent borrow_from(const Surroundings& other_grids);
  void mark_missing(const Rect& heights);

  Mosaic& mosaic_;
  Rect area_;
  std::shared_ptr<const Tile> own_;
  SourceLayout layout_;
  std::vector<SourceRect> halo_;
  std::vector<std::pair<Rect, std::vector<double>>> borrowed_;  // of the halo, from other grids

  std::mutex mutex_;
  std::vector<Rect> to_blank_;  // in the tile's own columns and rows
};

}  // namespace clino
