#pragma once

#include "jobs/device_policy.hpp"
#include "jobs/job.hpp"
#include "jobs/tiles/batch.hpp"
#include "jobs/tiles/grids.hpp"

namespace clino {

// Some tiles of one grid to compute, with what is known about their neighbours and output folders.
struct TileTask {
  const std::vector<OutputTile>& outputs;
  UnopenedTiles unopened;

  // The tiles that an earlier run's VRTs list as sources, named as listed_name() does.
  std::set<std::string> listed;

  // If set, this is called before any existing file is replaced.
  std::function<void(const Progress& keep_going)> before_replacing;
  Zones* zones = nullptr;  // the zones on this grid, if the job's zones are on another grid
};

// Returns the product's name and the file's name, such as "slope/N46E007.tif".
std::string listed_name(const ProductRequest& product, const std::string& path);

// Writes the tiles' files, and adds their cells to the job's totals. Small tiles run concurrently.
// A tile that cannot be read is recorded in the result, and the others continue.
BatchResult make_tiles(Job& job, TileGrid& grid, const TileTask& task, const Progress& progress);

// Runs make_tiles() on a worker that has only the batch. Running a batch twice does no harm. For
// `rank`, see DevicePolicy::for_worker.
BatchResult run_batch(Batch batch, Request request, const std::function<int()>& rank = {});

}  // namespace clino
