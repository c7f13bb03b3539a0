#pragma once

#include <unordered_map>
#include <vector>

#include "core/totals/tally.hpp"
#include "geo/zones/rings.hpp"

namespace clino {

// A scanline rasteriser for polygons. Edges are indexed by bands of rows, so that a window looks
// only at the bands that it overlaps.
//
// A cell is in a polygon if its centre is. A centre on an outline belongs to the polygon on its
// right or below it, so polygons that share an edge share no cell and leave none out.
class Outlines {
 public:
  explicit Outlines(Size raster) : raster_(raster) {}

  // Adds a polygon: an outer ring and its holes, in columns and rows. A zone may have many
  // polygons, and they may overlap.
  void add(ZoneId zone, const std::vector<Ring>& rings);

  // Call this once, after the last add() and before for_each_run().
  void finish();

  // Receives a run of a zone's cells: [begin, end) of row y, counted from the window's corner.
  using UseRun = std::function<void(ZoneId zone, Index y, Index begin, Index end)>;
  void for_each_run(const Rect& window, const UseRun& use) const;

 private:
  static constexpr Index band_rows = 128;

  struct Edge {
    MapPoint top;
    MapPoint bottom;
  };

  // The edges of one polygon that reach into one band of rows.
  struct PolygonPart {
    ZoneId zone;
    double left;
    double right;
    std::vector<Edge> edges;
  };

  struct Run {
    Index y;
    Index begin;
    Index end;
    auto operator<=>(const Run&) const = default;
  };

  static void scan(const PolygonPart& part, const Rect& area, std::vector<Run>& runs);

  Size raster_;
  std::unordered_map<Index, std::vector<PolygonPart>> bands_;
};

}  // namespace clino
