#pragma once

#include <deque>

#include "io/tiles/output_tile.hpp"
#include "jobs/open_terrain.hpp"

namespace clino {

// The tiles of a set that share one CRS and cell size. Most sets have only one such grid.
struct TileGrid {
  TileGrid(TileSet surveyed, Dem resolved, const Request& asked, Warnings& warnings);

  TileSet set;          // its tiles have been moved into `mosaic`
  OpenTerrain terrain;  // the job's area may be empty on this grid
  const Dem& dem = terrain.dem();
  const Request& request = terrain.request();
  Mosaic mosaic;
  OtherGrids others;
};

// Returns the grids from coarsest to finest. Ground that several grids cover is counted by the
// finest. Throws InputError if the job's area misses every grid.
std::deque<TileGrid> resolve_grids(std::vector<TileSet> sets, const Request& request,
                                   Warnings& warnings);

// If the job's area lies in one grid and needs no heights from the others, opens that grid as a
// mosaic. Otherwise returns nullopt.
std::optional<Dem> open_sole_grid(const std::vector<TileSet>& sets, Request request,
                                  Warnings& warnings);

}  // namespace clino
