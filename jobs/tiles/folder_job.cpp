#include "jobs/tiles/folder_job.hpp"

#include <filesystem>
#include <map>

#include "core/platform/file_system.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "core/totals/weighing.hpp"
#include "io/area.hpp"
#include "io/output/vrt.hpp"
#include "io/session.hpp"
#include "io/tiff/late_metadata.hpp"
#include "io/tiles/listing.hpp"
#include "io/tiles/tile_outputs.hpp"
#include "jobs/describe.hpp"
#include "jobs/tiles/output_tiles.hpp"
#include "jobs/totals.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

std::vector<std::vector<OutputTile>> outputs_of(const std::deque<TileGrid>& grids,
                                                std::optional<Index> tile_side) {
  std::vector<std::vector<OutputTile>> outputs;
  outputs.reserve(grids.size());
  std::vector<std::string> paths;
  for (const TileGrid& grid : grids) {
    for (const Tile& tile : grid.mosaic.tiles()) paths.push_back(tile.path);
  }
  const std::vector<std::string> all_names = distinct_stems_of(paths);
  std::span names(all_names);
  for (const TileGrid& grid : grids) {
    outputs.push_back(output_tiles_of(grid, names, tile_side));
    names = names.subspan(grid.mosaic.tiles().size());
  }
  if (std::ranges::all_of(outputs, &std::vector<OutputTile>::empty))
    throw InputError(
        fmt::format("The area lies in a gap between the tiles of {}.", grids.front().dem.name));
  return outputs;
}

// Returns the parts of `area` that no output covers: gaps between tiles, and tiles that lie outside
// the clip. Where tiles overlap, the cells belong to the later tile.
std::vector<Rect> cells_of_no_output(const TileGrid& grid, const Rect& area) {
  std::vector<Rect> cells = grid.mosaic.gaps_in(area);
  if (!grid.dem.clip) return cells;
  for (const Tile* tile : grid.mosaic.tiles_in(area)) {
    std::vector<Rect> own{intersection(tile->area, area)};
    if (touches_clip(grid.dem, own.front())) continue;
    for (const Tile* other : grid.mosaic.tiles_in(tile->area)) {
      if (other > tile) own = without(own, other->area);
    }
    cells.insert(cells.end(), own.begin(), own.end());
  }
  return cells;
}

// Makes the tile's paths absolute, because a worker may have a different working directory.
Tile with_absolute_paths(Tile tile) {
  std::error_code ignored;
  if (fs::exists(tile.path, ignored)) tile.path = absolute_path(tile.path, ignored);
  for (InputFile& file : tile.files) file.path = absolute_path(file.path, ignored);
  return tile;
}

Batch batch_of(const std::deque<TileGrid>& grids, std::size_t own, std::vector<OutputTile> outputs,
               UnopenedTiles unopened) {
  const Mosaic& mosaic = grids[own].mosaic;
  std::vector<std::map<const Tile*, Index>> needed(grids.size());
  for (const OutputTile& output : outputs) {
    // Other grids are queried for the whole input tile, not only for the output's part of it.
    const Rect& tile = mosaic.tiles()[output.input].area;
    for (const SourceRect& part : source_rects(tile, mosaic.reach(), mosaic.layout().extent())) {
      for (const Tile* one : mosaic.tiles_in(part.from)) needed[own][one];
    }
    for (const auto& [grid, one] : grids[own].others.tiles_near(grown(tile, mosaic.reach())))
      needed[grid][one];
  }
  Batch batch{{}, static_cast<Index>(own), std::move(outputs), unopened};
  for (std::size_t k = 0; k < grids.size(); ++k) {
    TileSet& set = batch.sets.emplace_back(grids[k].set);
    for (auto& [tile, number] : needed[k]) {
      number = std::ssize(set.tiles);
      set.tiles.push_back(with_absolute_paths(*tile));
    }
  }
  for (OutputTile& output : batch.outputs)
    output.input = needed[own].at(&mosaic.tiles()[output.input]);
  return batch;
}

}  // namespace

bool writes_a_folder(const Input& input, const Request& request) {
  const std::string& path = request.main().path;
  return is_folder(path) && (!Path(path).has_filename() || is_tile_set(input));
}

std::vector<TileSet> survey_for_folders(const Input& input, const Request& request,
                                        Warnings& warnings) {
  if (input.handle() != nullptr)
    throw UsageError("An open dataset needs a file as its output, not a folder.");
  for (const ProductRequest& one : request.products) {
    if (!is_folder(one.path)) {
      throw UsageError(fmt::format(
          "Each tile gets a file, so {} must be a folder; end it with a slash.", one.path));
    }
  }
  return survey_tiles(input, request.open_options(warnings));
}

FolderJob::FolderJob(std::vector<TileSet> sets, const Request& request, Warnings& warnings,
                     std::optional<Index> tile_side)
    : warnings_(warnings),
      counts_{.failures = std::exchange(sets.front().unopened, {})},
      has_unopened_(!counts_.failures.empty()),
      tile_files_(std::exchange(sets.front().files, {})),
      grids_(resolve_grids(std::move(sets), request, warnings)),
      outputs_(outputs_of(grids_, tile_side)),
      job_(main_grid().terrain,
           open_zones(request.options.questions, main_grid().dem, warnings,
                      request.options.progress, grids_.size() > 1),
           warnings, std::move(tile_files_)) {
  stage_folders();
}

// Returns the grid with the most output cells. The report gives that grid's size and --over window.
const TileGrid& FolderJob::main_grid() const {
  return grids_[std::ranges::max_element(outputs_, {}, cells_of) - outputs_.begin()];
}

Index FolderJob::cells() const {
  Index cells = 0;
  for (const std::vector<OutputTile>& outputs : outputs_) cells += cells_of(outputs);
  return cells;
}

// Reserves and stages the outputs, so that any refusal comes before the first tile is written.
void FolderJob::stage_folders() {
  const Request& request = main_grid().request;
  const OutputOptions& output = request.options.output;
  const std::span<const ProductRequest> written =
      std::span(request.products).first(request.main().path.empty() ? 0 : request.products.size());
  std::vector<std::set<std::string>> tiles;
  for (const ProductRequest& one : written)
    tiles.push_back(reserve_tiles(one, grids_, outputs_, job_.commit()));
  for (const ProductRequest& one : written) {
    std::error_code error;
    if (!is_remote(one.path)) fs::create_directories(Path(one.path), error);
    if (error) fail_to_write(one.path, error);
  }
  job_.stage_summaries();

  // The VRTs are staged last and so are published last. A VRT thus shows that the job is complete.
  for (std::size_t product = 0; product < written.size(); ++product) {
    const std::string_view name = written[product].product->name;
    std::vector<std::string> paths;
    for (std::size_t k = 0; k < grids_.size(); ++k) {
      if (outputs_[k].empty()) continue;
      paths.push_back(
          Path(written[product].path) /
          fmt::format("{}{}.vrt", name, grids_.size() > 1 ? fmt::format("_{}", k + 1) : ""));
    }
    if (output.resume || output.overwrite) {
      earlier_runs_.emplace_back(paths, std::move(tiles[product]), name, job_.commit().inputs(),
                                 request.options.progress);
    }
    for (const std::string& path : paths) {
      const bool overwrite =
          output.overwrite ||
          (output.resume && earlier_runs_.back().wrote_vrt(Path(path).filename()));
      vrts_.push_back(&job_.commit().stage({path, overwrite, "VRT"}));
    }
  }
}

std::set<std::string> FolderJob::listed(std::size_t grid,
                                        const std::vector<OutputTile>& outputs) const {
  std::set<std::string> names;
  for (std::size_t product = 0; product < earlier_runs_.size(); ++product) {
    const ProductRequest& one = grids_[grid].request.products[product];
    for (const OutputTile& output : outputs) {
      const std::string path = path_of(output, one, grids_[grid].mosaic);
      if (earlier_runs_[product].lists(Path(path).filename())) names.insert(listed_name(one, path));
    }
  }
  return names;
}

void FolderJob::withdraw_old_vrts(const Progress& keep_going) {
  for (EarlierRun& earlier : earlier_runs_) earlier.withdraw_vrts(job_.commit(), keep_going);
}

// A tile that failed to open most likely belongs in a gap, if the set has a gap.
UnopenedTiles FolderJob::unopened(std::size_t grid) const {
  if (!has_unopened_) return UnopenedTiles::none;
  if (grids_.size() > 1) return UnopenedTiles::anywhere;
  const Mosaic& mosaic = grids_[grid].mosaic;
  for (const Tile& tile : mosaic.tiles()) {
    for (const SourceRect& halo : mosaic.halo_around(tile.area)) {
      if (!mosaic.gaps_in(halo.from).empty()) return UnopenedTiles::in_a_gap;
    }
  }
  return UnopenedTiles::anywhere;
}

void FolderJob::run(const DevicePolicy& devices) {
  const Request& request = main_grid().request;
  const Options& options = request.options;
  Index files = 0;
  for (const std::vector<OutputTile>& outputs : outputs_) files += std::ssize(outputs);
  job_.use(devices.for_files(
      options.execution, request.workload(cells(), main_grid().mosaic.layout(), files), warnings_));
  double done = 0;
  for (std::size_t k = 0; k < grids_.size(); ++k) {
    TileGrid& grid = grids_[k];
    if (outputs_[k].empty()) continue;
    const std::unique_ptr<Zones> own =
        &grid == &main_grid() || !job_.zones().zones
            ? nullptr
            : zones_over(job_.zones(), options.questions, grid.dem, warnings_, options.progress);
    const double share = static_cast<double>(cells_of(outputs_[k])) / static_cast<double>(cells());
    const TileTask task{outputs_[k], unopened(k), listed(k, outputs_[k]),
                        [&](const Progress& keep_going) { withdraw_old_vrts(keep_going); },
                        own.get()};
    add(make_tiles(job_, grid, task, [&](double fraction) {
      return !options.progress || options.progress(std::min(1.0, done + share * fraction));
    }));
    done += share;
  }
}

std::vector<Batch> FolderJob::batches(Index fewest) const {
  if (!main_grid().request.options.output.preview.empty()) {
    throw UsageError(
        "--preview would send cells from the workers; make it from the VRT, or run on one "
        "machine.",
        "preview");
  }
  if (!main_grid().request.options.questions.polygons.empty())
    throw UsageError("--polygons would send cells from the workers; run on one machine.",
                     "polygons");
  constexpr Index most_outputs = 64;
  const Index enough_cells = std::min(Index{1} << 28, cells() / std::max<Index>(fewest, 1));
  std::vector<Batch> batches;
  for (std::size_t k = 0; k < grids_.size(); ++k) {
    const UnopenedTiles unopened_tiles = unopened(k);
    for (auto next = outputs_[k].begin(); next != outputs_[k].end();) {
      std::vector<OutputTile> outputs{*next++};
      while (next != outputs_[k].end() && std::ssize(outputs) < most_outputs &&
             cells_of(outputs) + next->area.cells() <= enough_cells)
        outputs.push_back(*next++);
      std::set<std::string> names = listed(k, outputs);
      batches.push_back(batch_of(grids_, k, std::move(outputs), unopened_tiles));
      batches.back().listed = std::move(names);
    }
  }
  return batches;
}

void FolderJob::add(const BatchResult& result) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  // Workers know nothing of the old VRTs, so those are removed as soon as a worker reports a new
  // tile.
  if (result.tiles.written > 0 || !result.tiles.incomplete.empty()) withdraw_old_vrts({});
  counts_.written += result.tiles.written;
  counts_.kept += result.tiles.kept;
  append(counts_.failures, result.tiles.failures);
  append(counts_.incomplete, result.tiles.incomplete);
  if (!result.totals.empty()) job_.totals().add(result.totals);
  if (Checker* checker = job_.checker()) checker->add(result.check);
  job_.note_run(result.device, result.threads);
  for (const std::string& warning : result.warnings) warnings_.add(warning);
}

void FolderJob::write_vrts() {
  auto vrt = vrts_.begin();
  for (std::size_t product = 0; vrt != vrts_.end(); ++product) {
    for (std::size_t k = 0; k < grids_.size(); ++k) {
      if (outputs_[k].empty()) continue;
      const TileGrid& grid = grids_[k];
      const ProductRequest& one = grid.request.products[product];
      const Georeference place = place_of(grid.dem, cells_wanted(grid.dem));
      std::vector<VrtSource> sources;
      sources.reserve(outputs_[k].size());
      for (const OutputTile& output : outputs_[k])
        sources.push_back({Path(path_of(output, one, grid.mosaic)).filename(),
                           relative_to_area(grid.dem, output.area)});
      // The job's totals cover only the first product, and combine all grids.
      const Metadata statistics =
          product == 0 && grids_.size() == 1
              ? statistics_items(stored_statistics(job_.totals(), one.cells), place.size.cells())
              : Metadata();
      (*vrt++)->write(vrt_over(sources, describe(one, grid.request.options, grid.dem, place),
                               one.cells, statistics));
    }
  }
}

// The size of a raster zone is the area of all its cells within the bounds of the job's area. This
// adds the cells that no pass has seen: those in gaps between tiles, or in tiles wholly outside the
// clip.
void FolderJob::measure_zones_outside_tiles() {
  if (!job_.zones().zones || !job_.zones().zones->are_cells()) return;
  const TileGrid& grid = main_grid();
  Tally tally(job_.totals().rules());
  for (const SourceRect& part :
       source_rects(cells_wanted(grid.dem), {0, 0}, grid.mosaic.layout().extent())) {
    for (const Rect& gap : cells_of_no_output(grid, part.from)) {
      const Tiling windows{gap.size(), {2048, 512}};
      windows.for_each_in(whole(gap.size()), [&](Index column, Index row) {
        report(grid.request.options.progress, 1);
        const Rect window = windows.at(column, row).moved(gap.x, gap.y);
        tally.start(window, {});
        job_.zones().zones->cover(window, tally);
        tally.prepare();
        const MetricField metric = grid.dem.metric_source->over(window);
        add_zone_areas(tally, metric.view());
        job_.totals().add(tally);
      });
    }
  }
}

Report FolderJob::finish() {
  measure_zones_outside_tiles();
  const Request& request = main_grid().request;
  const Dem& dem = main_grid().dem;
  const bool writes = !request.main().path.empty();
  for (const ProductRequest& one : request.products) {
    if (writes) remove_abandoned_scratch(one.path, job_.commit().inputs());
  }
  const bool has_failed =
      !counts_.failures.empty() || !counts_.incomplete.empty() || !job_.passed();
  for (const EarlierRun& earlier : earlier_runs_) {
    has_failed ? earlier.warn_of_other_tiles(warnings_)
               : earlier.clear_away(job_.commit(), request.options.output.resume, warnings_);
  }
  Report report = job_.report();
  TileCounts& tiles = counts_;
  std::sort(tiles.failures.begin(), tiles.failures.end());
  std::sort(tiles.incomplete.begin(), tiles.incomplete.end());
  if (writes) report.tiles = tiles;
  if (!writes && !tiles.failures.empty()) throw InputError(tiles.failures.front());
  if (!tiles.failures.empty() || !tiles.incomplete.empty()) {
    throw TilesError(fmt::format("Of the tiles of {}, {} could not be read, and {} beside those "
                                 "lack an edge; mend them and run again with --resume.",
                                 dem.name, tiles.failures.size(), tiles.incomplete.size()),
                     report);
  }
  if (job_.passed()) write_vrts();
  job_.publish(report);
  return report;
}

}  // namespace clino
