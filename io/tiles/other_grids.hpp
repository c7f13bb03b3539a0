#pragma once

#include <deque>
#include <map>

#include "core/pool.hpp"
#include "core/totals/shared_ground.hpp"
#include "geo/matrix.hpp"
#include "io/tiles/mosaic.hpp"

namespace clino {

// A mixed set has tiles on several grids. This class gives one grid ("this grid") access to the
// others. Rectangles are in this grid's columns and rows, and may lie beyond its tiles. Any thread
// may call the methods.
class OtherGrids {
 public:
  struct Grid {
    const TileSet& set;
    const Dem& dem;
    Mosaic& mosaic;
  };

  OtherGrids() = default;

  // `own` is this grid's index in `all`. Where two grids cover the same ground, the one that comes
  // later in `all` counts that ground in the totals.
  OtherGrids(const std::vector<Grid>& all, std::size_t own);

  [[nodiscard]] bool empty() const { return others_.empty(); }

  // Returns every tile that interpolated() or counted_by_later_grids() may read for `cells`, each
  // with the index of its grid.
  [[nodiscard]] std::vector<std::pair<std::size_t, const Tile*>> tiles_near(
      const Rect& cells) const;

  // Returns the other grids' heights at `cells`, row by row, converted to this grid's stored
  // values. A cell with no height is NaN. Interpolation is bicubic where the other grid has enough
  // cells.
  [[nodiscard]] std::vector<double> interpolated(const Rect& cells,
                                                 const Mosaic::OnFailure& on_failure) const;

  // Returns the cells at whose centres a later grid has a height. If `with_parts`, cells that later
  // grids cover only in part are listed separately, in SharedGround::split.
  [[nodiscard]] SharedGround counted_by_later_grids(const Rect& cells, bool with_parts) const;

 private:
  struct TransformPair;

  struct Other {
    Grid grid;
    std::size_t number;
    bool is_later;
    double scale;  // from that grid's stored values to this grid's
    double offset;
    double turn;                                      // a full turn if x is longitude, otherwise 0
    std::shared_ptr<Pool<TransformPair>> transforms;  // null if both grids have the same CRS
  };

  class Patch;
  using UseCell = std::function<void(Index x, Index y, MapPoint there, const Patch&)>;

  [[nodiscard]] std::vector<MapPoint> positions_in(const Other& other, std::vector<MapPoint> points,
                                                   bool checked) const;
  [[nodiscard]] std::vector<const Tile*> tiles_of(const Other& other, const Rect& cells) const;
  void for_each_cell(const Other& other, const Rect& cells, const Mosaic::OnFailure& on_failure,
                     const UseCell& use) const;

  // The uncovered parts of each cell that later grids cover partly or wholly, keyed by row and
  // column.
  using UncoveredParts = std::map<std::pair<Index, Index>, std::vector<Rect>>;
  void cut_out(const Other& other, const Rect& cells, UncoveredParts& own) const;

  GeoTransform transform_{};
  std::deque<Other> others_;
};

}  // namespace clino
