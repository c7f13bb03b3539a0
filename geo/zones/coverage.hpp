#pragma once

#include <unordered_map>

#include "core/totals/tally.hpp"
#include "geo/zones/rings.hpp"

namespace clino {

// Computes each cell's share of the zones' shapes: the fraction that a polygon covers, the distance
// that a line travels through the cell, and the points in it. A cell's share does not depend on the
// window that contains it.
//
// All positions are in columns and rows. Anything exactly on a cell boundary belongs to the cell to
// the right of it, or below it.
class CellShares {
 public:
  // If `whole_cells`, any cell that a polygon overlaps counts in full.
  CellShares(Size raster, bool whole_cells) : raster_(raster), whole_cells_(whole_cells) {}

  // Holes must wind opposite to the outer ring. All the shapes of a zone must be of one kind.
  void add_polygon(ZoneId zone, const std::vector<Ring>& rings);
  void add_line(ZoneId zone, const Ring& line);
  void add_point(ZoneId zone, MapPoint point);

  // Call this once, after adding all the shapes and before cover().
  void finish();

  // Records in `tally` each zone's share of the window's cells.
  void cover(const Rect& window, Tally& tally) const;

 private:
  static constexpr Index band_rows = 128;

  struct Edge {
    MapPoint from;
    MapPoint to;
  };

  // The edges of one shape that reach into one band of rows.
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
