#pragma once

// Which files a folder job writes, and whether it may.

#include <span>

#include "io/publish/commit.hpp"
#include "jobs/tiles/grids.hpp"

namespace clino {

// Row by row: the tiles, as far as they lie in the job's area. A single raster is cut into tiles of
// `tile_side` cells, if that is given. `names` starts with those of the grid's tiles.
std::vector<OutputTile> output_tiles_of(const TileGrid& grid, std::span<const std::string> names,
                                        std::optional<Index> tile_side);

// Where an output tile's file goes, in the product's folder.
std::string path_of(const OutputTile& output, const ProductRequest& product, const Mosaic& mosaic);

// Reserves the product's tiles in the commit, and returns their names. Throws for any that could
// not be written. `outputs` are each grid's.
std::set<std::string> reserve_tiles(const ProductRequest& product,
                                    const std::deque<TileGrid>& grids,
                                    const std::vector<std::vector<OutputTile>>& outputs,
                                    Commit& commit);

}  // namespace clino
