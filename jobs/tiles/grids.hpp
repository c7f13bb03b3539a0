#pragma once

#include <deque>

#include "io/tiles/output_tile.hpp"
#include "jobs/open_terrain.hpp"

namespace clino {

// The tiles of a set that have one CRS and cell size. Most sets have no others.
struct TileGrid {
  TileGrid(TileSet surveyed, Dem resolved, const Request& asked, Warnings& warnings);

  TileSet set;          // whose tiles the mosaic has taken
  OpenTerrain terrain;  // its area may be empty
  const Dem& dem = terrain.dem();
  const Request& request = terrain.request();
  Mosaic mosaic;
  OtherGrids others;
};

// From the coarsest to the finest, which counts any ground that they share. Throws InputError if
// the job's area misses them all.
std::deque<TileGrid> resolve_grids(std::vector<TileSet> sets, const Request& request,
                                   Warnings& warnings);

// The one grid that the job's area lies in, if it needs nothing of the others.
std::optional<Dem> open_sole_grid(const std::vector<TileSet>& sets, Request request,
                                  Warnings& warnings);

}  // namespace clino
