#pragma once

#include <deque>

#include "io/session.hpp"
#include "io/tiles/earlier_run.hpp"
#include "jobs/tiles/tile_runner.hpp"

namespace clino {

// A job that works tile by tile. It writes a file for each tile and a VRT over each grid, or only
// adds up the tiles' totals. Tiles are computed locally by run(), or in batches on other machines.
class FolderJob {
 public:
  // Throws if an output could not be written. See output_tiles_of() for `tile_side`. `warnings`
  // must outlive the job.
  FolderJob(std::vector<TileSet> sets, const Request& request, Warnings& warnings,
            std::optional<Index> tile_side = std::nullopt);

  void run(const DevicePolicy& devices);

  // Splits the job into at least `fewest` batches, if it has that many tiles. Each batch is at most
  // a few seconds' work.
  [[nodiscard]] std::vector<Batch> batches(Index fewest) const;

  // Merges a batch's result into the job. Call it once for each batch.
  void add(const BatchResult& result);

  // Publishes the VRTs and summary files, and returns the report. Throws TilesError if any tile was
  // bad.
  Report finish();

 private:
  [[nodiscard]] const TileGrid& main_grid() const;
  [[nodiscard]] Index cells() const;
  [[nodiscard]] UnopenedTiles unopened(std::size_t grid) const;
  [[nodiscard]] std::set<std::string> listed(std::size_t grid,
                                             const std::vector<OutputTile>& outputs) const;
  void stage_folders();
  void withdraw_old_vrts(const Progress& keep_going);
  void write_vrts();
  void measure_zones_outside_tiles();

  Warnings& warnings_;
  TileCounts counts_;
  bool has_unopened_;
  std::vector<InputFile> tile_files_;
  std::deque<TileGrid> grids_;
  std::vector<std::vector<OutputTile>> outputs_;  // one list per grid
  Job job_;                                       // uses the main grid's terrain and zones
  std::deque<EarlierRun> earlier_runs_;           // one per product, if old files may be replaced
  std::vector<const StagedFile*> vrts_;           // ordered by product, then by grid
};

// Whether the request's output names a folder.
bool writes_a_folder(const Input& input, const Request& request);

// Surveys the input tiles for a folder job. Throws UsageError unless every output is a folder.
std::vector<TileSet> survey_for_folders(const Input& input, const Request& request,
                                        Warnings& warnings);

}  // namespace clino
