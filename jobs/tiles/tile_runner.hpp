#pragma once

#include "jobs/device_policy.hpp"
#include "jobs/job.hpp"
#include "jobs/tiles/batch.hpp"
#include "jobs/tiles/grids.hpp"

namespace clino {

// Some tiles of one grid, and what is known of their surroundings and of their folders.
struct TileTask {
  const std::vector<OutputTile>& outputs;
  UnopenedTiles unopened;

  // The tiles that the VRTs of an earlier run have as sources, each as listed_name() gives it.
  std::set<std::string> listed;

  // If not empty, it is called before any file that exists is replaced.
  std::function<void(const Progress& keep_going)> before_replacing;
  Zones* zones = nullptr;  // on this grid, if the job's are on another
};

// "slope/N46E007.tif"
std::string listed_name(const ProductRequest& product, const std::string& path);

// Makes the tiles' files, small ones side by side, and adds their cells to the job's totals. A tile
// that cannot be read is noted, and the rest go on.
BatchResult make_tiles(Job& job, TileGrid& grid, const TileTask& task, const Progress& progress);

// The same on a worker that has only the batch. Running it twice does no harm. `rank` is as for
// DevicePolicy::for_worker.
BatchResult run_batch(Batch batch, Request request, const std::function<int()>& rank = {});

}  // namespace clino
