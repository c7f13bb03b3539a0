#pragma once

// Which files a folder job writes, and whether it may.

#include "api/tiles/grids.hpp"
#include "io/input_files.hpp"

namespace clino {

// Row by row: the tiles, as far as they lie in the job's area. A single raster is cut into tiles of
// `tile_side` cells, if that is given.
std::vector<OutputTile> output_tiles_of(const TileGrid& grid, std::optional<Index> tile_side);

// Where an output tile's file goes, in the product's folder.
std::string path_of(const OutputTile& output, const ProductRequest& product, const Mosaic& mosaic);

// Throws for any file of the product that could not be written. `outputs` are each grid's.
void refuse_taken_paths(const ProductRequest& product, const std::deque<TileGrid>& grids,
                        const std::vector<std::vector<OutputTile>>& outputs,
                        const InputFiles& inputs);

}  // namespace clino
