#pragma once

#include <deque>

#include "io/session.hpp"
#include "io/tiles/earlier_run.hpp"
#include "jobs/tiles/tile_runner.hpp"

namespace clino {

// A job that goes tile by tile: it writes a file for each and a VRT over each grid, or only adds up
// their totals. Its tiles are made here, or in batches on other machines.
class FolderJob {
 public:
  // Refuses outputs that could not be written. See output_tiles_of() for `tile_side`. `warnings`
  // must outlive it.
  FolderJob(std::vector<TileSet> sets, const Request& request, Warnings& warnings,
            std::optional<Index> tile_side = std::nullopt);

  void run(const DevicePolicy& devices);

  // At least `fewest`, if there are so many tiles, and each of them a few seconds' work at most.
  [[nodiscard]] std::vector<Batch> batches(Index fewest) const;

  // Once for each batch.
  void add(const BatchResult& result);

  // Throws TilesError if any tile was bad.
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
  std::vector<std::vector<OutputTile>> outputs_;  // of each grid
  Job job_;                                       // its terrain and its zones are the main grid's
  std::deque<EarlierRun> earlier_runs_;           // for each product, if old files may be replaced
  std::vector<const StagedFile*> vrts_;           // for each product, and within that for each grid
};

// Whether the request's output names a folder.
bool writes_a_folder(const Input& input, const Request& request);

// The tiles for such a job, once its outputs have been seen to be folders.
std::vector<TileSet> survey_for_folders(const Input& input, const Request& request,
                                        Warnings& warnings);

}  // namespace clino
