#pragma once

// A batch of a folder job's tiles, and its result. Neither holds any cells, and both can be
// serialised to send to another machine.

#include <set>

#include "clino/report.hpp"
#include "core/pipeline/backend.hpp"
#include "core/totals/words.hpp"
#include "io/tiles/output_tile.hpp"

namespace clino {

struct Batch {
  std::vector<TileSet> sets;  // one per grid, with only the input tiles that the outputs need
  Index grid = 0;             // the index in `sets` of the outputs' grid
  std::vector<OutputTile> outputs;
  UnopenedTiles unopened = UnopenedTiles::none;
  std::set<std::string> listed;  // see TileTask::listed
};

struct BatchResult {
  TileCounts tiles;
  std::vector<Word> totals;
  CheckResult check;
  DeviceUsed device{Device::cpu};
  int threads = 0;
  std::vector<std::string> warnings;
};

std::string to_bytes(const Batch& batch);
std::string to_bytes(const BatchResult& result);
Batch batch_from(const std::string& bytes);
BatchResult batch_result_from(const std::string& bytes);

}  // namespace clino
