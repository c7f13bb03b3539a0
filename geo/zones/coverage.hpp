#pragma once

#include <unordered_map>

#include "core/totals/tally.hpp"
#include "geo/zones/rings.hpp"

namespace clino {

// How much of each cell some shapes have: the part that a polygon covers, the way that a line goes
// through it, and the points in it. No cell's share depends on the window that it is asked for in.
//
// All positions are in columns and rows. What lies on the side of a cell belongs to the cell on its
// right, or below it.
class CellShares {
 public:
  // If `whole_cells`, a polygon has all of any cell that it overlaps.
  CellShares(Size raster, bool whole_cells) : raster_(raster), whole_cells_(whole_cells) {}

  // Holes must run the other way round from the outer ring. A zone has one kind of shape.
  void add_polygon(ZoneId zone, const std::vector<Ring>& rings);
  void add_line(ZoneId zone, const Ring& line);
  void add_point(ZoneId zone, MapPoint point);

  // After the last of those.
  void finish();

  void cover(const Rect& window, Tally& tally) const;

 private:
  static constexpr Index band_rows = 128;

  struct Edge {
    MapPoint from;
    MapPoint to;
  };

  // A shape within one band of rows.
  struct Piece {
    ZoneId zone;
    Share::Kind kind;
    Box bounds;
    std::vector<Edge> edges;
  };

  class Scanner;

  void add(ZoneId zone, Share::Kind kind, const std::vector<Edge>& edges);

  Size raster_;
  bool whole_cells_;
  std::unordered_map<Index, std::vector<Piece>> bands_;
};

}  // namespace clino
