#pragma once

// Some pieces of a job on tiles, and what came of them. Neither holds a cell, and both can be sent
// to another machine as bytes.

#include "api/machine.hpp"
#include "api/request.hpp"
#include "clino/report.hpp"
#include "core/totals.hpp"
#include "io/tiles/piece_source.hpp"

namespace clino {

struct Share {
  TileSet set;  // with only the tiles that the pieces need
  std::vector<Piece> pieces;
  Unplaced unplaced = Unplaced::nothing;
};

struct Outcome {
  TileCounts tiles;
  std::vector<Word> totals;
  CheckResult check;
  DeviceUsed device{Device::cpu};
  int threads = 0;
  std::vector<std::string> warnings;
};

std::string to_bytes(const Share& share);
std::string to_bytes(const Outcome& outcome);
Share share_from(const std::string& bytes);
Outcome outcome_from(const std::string& bytes);

}  // namespace clino
