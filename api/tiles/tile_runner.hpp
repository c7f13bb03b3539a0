#pragma once

#include "api/device_policy.hpp"
#include "api/pass.hpp"
#include "api/tiles/batch.hpp"
#include "api/tiles/grids.hpp"

namespace clino {

// Makes the tiles' files, small ones side by side, and adds their cells to `totals`. A tile that
// cannot be read is noted, and the rest go on. Fills in the result's tiles, device and threads.
BatchResult make_tiles(const Job& job, TileGrid& grid, const std::vector<OutputTile>& outputs,
                       UnopenedTiles unopened, Totals& totals, const Progress& progress);

// The same on a worker that has only the batch. Running it twice does no harm. `rank` is as for
// DevicePolicy::for_worker.
BatchResult run_batch(Batch batch, Request request, const std::function<int()>& rank = {});

}  // namespace clino
