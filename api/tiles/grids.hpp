#pragma once

#include <deque>

#include "api/request.hpp"
#include "io/tiles/output_tile.hpp"

namespace clino {

// The tiles of a set that have one CRS and cell size. Most sets have no others.
struct TileGrid {
  TileGrid(TileSet surveyed, Dem settled, const Request& asked, Warnings& warnings);

  TileSet set;  // whose tiles the mosaic has taken
  Dem dem;      // its area may be empty
  Request request;
  Mosaic mosaic;
  Surroundings others;
};

// From the coarsest to the finest, which counts any ground that they share. Throws InputError if
// the job's area misses them all.
std::deque<TileGrid> settle_grids(std::vector<TileSet> sets, const Request& request,
                                  Warnings& warnings);

// The one grid that the job's area lies in, if it needs nothing of the others.
std::optional<Dem> open_sole_grid(const std::vector<TileSet>& sets, Request request,
                                  Warnings& warnings);

}  // namespace clino
