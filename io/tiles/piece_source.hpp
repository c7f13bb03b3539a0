#pragma once

#include "core/sink.hpp"
#include "io/tiles/mosaic.hpp"

namespace clino {

// What one output of a folder covers: a tile, or a window of a large raster.
struct Piece {
  std::string name;  // of its file, without an extension
  Rect area;
  GeoTransform transform{};
  Index tile = 0;  // whose place in the set it has
};

inline Index cells_of(const std::vector<Piece>& pieces) {
  Index cells = 0;
  for (const Piece& piece : pieces) cells += piece.area.cells();
  return cells;
}

// The cells around a piece, as far as the set has them or wraps round to them.
struct RimPart {
  Rect around;  // in the set's columns, or one beyond them
  Rect cells;   // where those are read
};
std::vector<RimPart> rim_of(const Rect& area, const SourceLayout& set);

// How far to trust the cells around a piece, when some tile's place is unknown.
enum class Unplaced { nothing, may_fill_a_gap, may_lie_anywhere };

// One piece of a mosaic, with its neighbours as its rim. A neighbour that cannot be read does not
// stop it: the cells that depend on that are left empty.
class PieceSource final : public Source {
 public:
  PieceSource(Mosaic& mosaic, const Piece& piece, Unplaced unplaced);

  [[nodiscard]] SourceLayout layout() const override { return layout_; }
  bool read(const Rect& area, const HeightBuffer& cells) override;

  // Empties those cells on their way to `next`.
  [[nodiscard]] std::unique_ptr<Sink> blanking(Sink& next, float nodata);

  [[nodiscard]] bool complete();

 private:
  class Blanker;

  bool read_mosaic(const Rect& area, const HeightBuffer& cells, Index shift);
  void doubt(const Rect& heights);

  Mosaic& mosaic_;
  Rect area_;
  const Tile& own_;
  SourceLayout layout_;
  std::vector<std::pair<Rect, std::vector<double>>> rim_;  // in the piece's own columns and rows

  std::mutex mutex_;
  std::vector<Rect> doubtful_;  // results, likewise
};

}  // namespace clino
