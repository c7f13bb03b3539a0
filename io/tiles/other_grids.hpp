#pragma once

#include <deque>
#include <map>

#include "core/pool.hpp"
#include "core/totals/shared_ground.hpp"
#include "geo/matrix.hpp"
#include "io/tiles/mosaic.hpp"

namespace clino {

// The other grids of a mixed set, as one of them sees them. Rectangles are in its columns and rows,
// and may lie beyond its tiles. Any thread may call these.
class OtherGrids {
 public:
  struct Grid {
    const TileSet& set;
    const Dem& dem;
    Mosaic& mosaic;
  };

  OtherGrids() = default;

  // Where two grids have the same ground, the later counts it.
  OtherGrids(const std::vector<Grid>& all, std::size_t own);

  [[nodiscard]] bool empty() const { return others_.empty(); }

  // All that the next two may read, each with the number of its grid.
  [[nodiscard]] std::vector<std::pair<std::size_t, const Tile*>> tiles_near(
      const Rect& cells) const;

  // Heights as this grid stores them, row by row, or NaN. They are bicubic where the other grid has
  // the cells for it.
  [[nodiscard]] std::vector<double> interpolated(const Rect& cells,
                                                 const Mosaic::OnFailure& on_failure) const;

  // The cells at whose centres a later grid has a height. `with_parts` sets apart those that it
  // covers only in part.
  [[nodiscard]] SharedGround counted_by_later_grids(const Rect& cells, bool with_parts) const;

 private:
  struct Ways;

  struct Other {
    Grid grid;
    std::size_t number;
    bool is_later;
    double scale;  // from its stored values to ours
    double offset;
    double turn;                       // 360 degrees, if its x is longitude
    std::shared_ptr<Pool<Ways>> ways;  // null if it has our CRS
  };

  class Patch;
  using UseCell = std::function<void(Index x, Index y, MapPoint there, const Patch&)>;

  [[nodiscard]] std::vector<MapPoint> positions_in(const Other& other, std::vector<MapPoint> points,
                                                   bool checked) const;
  [[nodiscard]] std::vector<const Tile*> tiles_of(const Other& other, const Rect& cells) const;
  void for_each_cell(const Other& other, const Rect& cells, const Mosaic::OnFailure& on_failure,
                     const UseCell& use) const;

  // What is left of each cell that later grids cover in part or whole, by its row and column.
  using OwnParts = std::map<std::pair<Index, Index>, std::vector<Rect>>;
  void cut_out(const Other& other, const Rect& cells, OwnParts& own) const;

  GeoTransform transform_{};
  std::deque<Other> others_;
};

}  // namespace clino
