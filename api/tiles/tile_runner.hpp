#pragma once

#include "api/device_policy.hpp"
#include "api/pass.hpp"
#include "api/tiles/batch.hpp"
#include "api/tiles/grids.hpp"

namespace clino {

// Some tiles of one grid, and what is known of their surroundings and of their folders.
struct TileTask {
  const std::vector<OutputTile>& outputs;
  UnopenedTiles unopened;

  // The tiles that the VRTs of an earlier run have as sources, each as listed_name() gives it.
  std::set<std::string> listed;

  // If not empty, it is called before any file that exists is replaced.
  std::function<void(const Progress& keep_going)> before_replacing;
};

// "slope/N46E007.tif"
std::string listed_name(const ProductRequest& product, const std::string& path);

// Makes the tiles' files, small ones side by side, and adds their cells to `totals`. A tile that
// cannot be read is noted, and the rest go on. Fills in the result's tiles, device and threads.
BatchResult make_tiles(const Job& job, TileGrid& grid, const TileTask& task, Totals& totals,
                       const Progress& progress);

// The same on a worker that has only the batch. Running it twice does no harm. `rank` is as for
// DevicePolicy::for_worker.
BatchResult run_batch(Batch batch, Request request, const std::function<int()>& rank = {});

}  // namespace clino
