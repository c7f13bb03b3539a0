#pragma once

// Decides which files a folder job writes, and checks that it may write them.

#include <span>

#include "io/publish/commit.hpp"
#include "jobs/tiles/grids.hpp"

namespace clino {

// Returns the grid's output tiles in row order, cropped to the job's area. A single raster is cut
// into tiles of `tile_side` cells a side, if that is given. `names` begins with the output names of
// this grid's tiles.
std::vector<OutputTile> output_tiles_of(const TileGrid& grid, std::span<const std::string> names,
                                        std::optional<Index> tile_side);

// Where an output tile's file goes, in the product's folder.
std::string path_of(const OutputTile& output, const ProductRequest& product, const Mosaic& mosaic);

// Reserves the product's output tiles in the commit, and returns their file names. Throws if any
// could not be written. `outputs` has one list per grid.
std::set<std::string> reserve_tiles(const ProductRequest& product,
                                    const std::deque<TileGrid>& grids,
                                    const std::vector<std::vector<OutputTile>>& outputs,
                                    Commit& commit);

}  // namespace clino
