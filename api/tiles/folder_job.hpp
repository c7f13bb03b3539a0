#pragma once

#include <deque>

#include "api/summary_files.hpp"
#include "api/tiles/tile_runner.hpp"
#include "io/zones/open_zones.hpp"

namespace clino {

// A job that writes a file for each tile, and a VRT over them. Its tiles are made here, or in
// batches on other machines.
class FolderJob {
 public:
  // Surveys the tiles, and refuses outputs that could not be written. A single raster is cut into
  // tiles of `tile_side` cells, if that is given.
  FolderJob(const Input& input, const Request& request,
            std::optional<Index> tile_side = std::nullopt);

  void run(const DevicePolicy& devices);

  // At least `fewest`, if there are so many tiles, and each of them a few seconds' work at most.
  [[nodiscard]] std::vector<Batch> batches(Index fewest) const;

  // Once for each batch.
  void add(const BatchResult& result);

  // Throws TilesError if any tile was bad.
  Report finish();

 private:
  [[nodiscard]] UnopenedTiles unopened() const;
  [[nodiscard]] std::deque<StagedFile> claim_outputs() const;

  Warnings warnings_;
  TileSet set_;
  Dem dem_;
  Request request_;
  Mosaic mosaic_;
  std::vector<OutputTile> outputs_;  // row by row
  OpenedZones zones_;
  InputFiles inputs_;
  std::deque<StagedFile> vrts_;  // for each product
  SummaryFiles summaries_;
  std::unique_ptr<Totals> totals_;
  Checker checker_;
  BatchResult all_;
};

// Whether the request's output names a folder.
bool writes_a_folder(const Input& input, const Request& request);

}  // namespace clino
