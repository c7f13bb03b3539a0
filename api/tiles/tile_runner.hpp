#pragma once

#include "api/device_policy.hpp"
#include "api/pass.hpp"
#include "api/tiles/batch.hpp"

namespace clino {

// Where an output tile's file goes, in the product's folder.
std::string path_of(const OutputTile& output, const ProductRequest& product, const Mosaic& mosaic);

// Makes the tiles' files, small ones side by side, and adds their cells to `totals`. A tile that
// cannot be read is noted, and the rest go on. Fills in the result's tiles, device and threads.
BatchResult make_tiles(const Job& job, const Request& request, Mosaic& mosaic,
                       const std::vector<OutputTile>& outputs, UnopenedTiles unopened,
                       Totals& totals);

// The same on a worker that has only the batch. Running it twice does no harm. `rank` is as for
// DevicePolicy::for_worker.
BatchResult run_batch(Batch batch, Request request, const std::function<int()>& rank = {});

}  // namespace clino
