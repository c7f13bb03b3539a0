#pragma once

// Some tiles of a folder job, and what came of them. Neither holds a cell, and both can be sent to
// another machine as bytes.

#include <set>

#include "clino/report.hpp"
#include "core/pipeline/backend.hpp"
#include "core/totals/words.hpp"
#include "io/tiles/output_tile.hpp"

namespace clino {

struct Batch {
  std::vector<TileSet> sets;  // of every grid, with only the inputs that its outputs need
  Index grid = 0;             // of its outputs
  std::vector<OutputTile> outputs;
  UnopenedTiles unopened = UnopenedTiles::none;
  std::set<std::string> listed;  // see TileTask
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
