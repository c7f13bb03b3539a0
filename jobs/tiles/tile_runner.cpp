#include "jobs/tiles/tile_runner.hpp"

#include "core/parallel.hpp"
#include "core/platform/process.hpp"
#include "core/text.hpp"
#include "io/output/read_back.hpp"
#include "io/session.hpp"
#include "io/tiles/tile_outputs.hpp"
#include "io/zones/open_zones.hpp"
#include "jobs/pass.hpp"
#include "jobs/tiles/output_tiles.hpp"
#include "jobs/tiles/record.hpp"

namespace clino {
namespace {

// How many tiles run at once, and the threads and memory that each tile gets.
struct TileBudget {
  int concurrent_tiles;
  int threads;
  Index memory;
  Index left_over;  // bytes of the job's memory budget that no tile needs
};

TileBudget tile_budget_for(Job& job, TileGrid& grid, const std::vector<OutputTile>& outputs) {
  const Request& request = grid.request;
  const ExecutionOptions& execution = request.options.execution;
  const int threads = threads_of(execution);
  const OutputTile& largest = *std::max_element(
      outputs.begin(), outputs.end(),
      [](const auto& a, const auto& b) { return a.area.cells() < b.area.cells(); });
  PlanRequest each =
      plan_request(job, grid.terrain, grid.terrain.outputs(request.products, grid.dem.place),
                   TileSource(grid.mosaic, largest, UnopenedTiles::none).layout(), threads);

  // Each tile holds two rows of its blocks, so that it decodes none of them twice.
  constexpr Index bytes_for_a_thread = Index{64} << 20;
  const Index standing = library_bytes + each.other_bytes + each.source.fixed_bytes;
  const Index spare =
      execution.memory.value_or(default_memory(each, standing + threads * bytes_for_a_thread)) -
      standing;
  each.memory_share = standing + spare;

  // Estimate the files that each tile keeps open. A COG has scratch files too.
  const Index files_each = 4 + each.planes * (request.main().format.driver == "COG" ? 6 : 2);
  const Index by_files =
      (static_cast<Index>(std::min<std::uint64_t>(open_file_limit(), 1 << 20)) - 100) / files_each;

  // A large tile keeps all the threads busy by itself. Threads that feed a GPU or wait for a
  // network sleep about half of the time, so more workers are used in those cases.
  const bool waits = each.source.is_remote() || is_remote(request.main().path);
  const Index workers = waits && !execution.threads ? std::max(threads, std::min(4 * threads, 16))
                        : each.gpu_memory > 0
                            ? std::min(execution.threads ? threads : 2 * threads, 16)
                            : threads;
  const Index by_size = largest.area.cells() > Index{1} << 26 ? 1 : workers;
  Index at_once = std::max<Index>(1, std::min({by_size, by_files, std::ssize(outputs)}));
  for (;; --at_once) {
    each.threads = static_cast<int>(std::max<Index>(threads / at_once, 1));
    const Plan plan = make_plan(each);
    const Index left_over = spare - at_once * (plan.resident_bytes - standing);
    if (at_once == 1 || (left_over >= 0 && at_once * plan.gpu_bytes <= each.gpu_memory))
      return {static_cast<int>(at_once), each.threads, standing + spare / at_once, left_over};
  }
}

// Orders the tiles to need the least cache; any order gives the same results. Tiles run from last
// to first, so the blocks decoded early for a halo are each neighbour's last blocks, which are
// seldom full. A wide set is done in vertical strips, so that the cache need not hold a whole row
// of tiles.
std::vector<const OutputTile*> in_working_order(const std::vector<OutputTile>& outputs,
                                                int concurrent_tiles) {
  std::vector<const OutputTile*> order;
  Index widest = 1;
  for (const OutputTile& output : outputs) {
    order.push_back(&output);
    widest = std::max(widest, output.area.width);
  }
  const Index strip = widest * std::max(concurrent_tiles, 16);
  std::ranges::sort(order, {}, [&](const OutputTile* one) {
    return std::tuple(one->area.x / strip, one->area.y, one->area.x, one);
  });
  std::ranges::reverse(order);
  return order;
}

// Returns a function that gives the cells of a window that a later tile or a finer grid also
// covers. That tile or grid counts them, so this output must not.
auto counted_elsewhere(const OutputTile& output, const TileGrid& grid) {
  std::vector<Rect> of_tiles;
  for (const Tile* tile : grid.mosaic.tiles_in(output.area)) {
    if (tile <= &grid.mosaic.tiles()[output.input]) continue;
    of_tiles = without(of_tiles, tile->area);
    of_tiles.push_back(intersection(tile->area, output.area));
  }
  return [of_tiles, &grid](const Rect& window, bool with_parts) {
    SharedGround shared = grid.others.counted_by_later_grids(window, with_parts);
    for (const Rect& cells : of_tiles) {
      shared.cells = without(shared.cells, cells);
      std::erase_if(shared.split, [&](const SplitCell& one) {
        return !intersection(cells, {one.x, one.y, 1, 1}).empty();
      });
    }
    shared.cells.insert(shared.cells.end(), of_tiles.begin(), of_tiles.end());
    return shared;
  };
}

class TileRunner {
 public:
  TileRunner(Job& job, TileGrid& grid, const TileTask& task, TileBudget allowance)
      : job_(job),
        grid_(grid),
        request_(grid.request),
        mosaic_(grid.mosaic),
        task_(task),
        allowance_(allowance),
        totals_(job.totals()) {}

  void run(const OutputTile& output, const Progress& keep_going) try {
    std::vector<ProductRequest> products = request_.products;
    std::vector<std::string> records;
    if (request_.main().path.empty())
      return make(output, products, records, Files::none, keep_going);
    for (ProductRequest& one : products) {
      records.push_back(record_of(one, grid_, output));
      one.path = path_of(output, one, mosaic_);
    }
    const std::optional<std::string> totals =
        request_.options.output.resume ? totals_if_up_to_date(products, records) : std::nullopt;
    if (!totals) return make(output, products, records, Files::publish, keep_going);

    // The tile's files are up to date and are kept. Its cells are still computed again for the
    // check, a preview, polygons or most questions, or if its stored totals cannot be used.
    if (job_.checker() != nullptr) {
      make(output, products, records, Files::compare, keep_going);
    } else if (job_.zones().zones != nullptr || job_.needs_every_cell() ||
               !totals_.measures.empty() || totals_.rules().percentile_step > 0 ||
               !add_totals(*totals, totals_)) {
      products.resize(1);
      products.front().path.clear();
      make(output, products, records, Files::none, keep_going);
    }
    const std::scoped_lock lock(mutex_);
    ++counts.kept;
  } catch (const InputError& error) {
    const std::scoped_lock lock(mutex_);
    counts.failures.emplace_back(error.what());
    const ProductRequest& main = request_.main();
    if (const std::string path = main.path.empty() ? "" : path_of(output, main, mosaic_);
        task_.listed.contains(listed_name(main, path)))
      job_.warnings().add(
          fmt::format("{} could not be made again, so it is an earlier run's.", path));
  }

  TileCounts counts;

 private:
  // What becomes of the files that a pass makes.
  enum class Files { publish, compare, none };

  // Returns the tile's stored totals if all of its files are up to date, and otherwise nullopt.
  // Also marks the files that may be overwritten. --resume must not replace a file that clino did
  // not make, or one that holds another product.
  std::optional<std::string> totals_if_up_to_date(std::vector<ProductRequest>& products,
                                                  const std::vector<std::string>& records) const {
    std::optional<std::string> totals = "";
    for (std::size_t k = 0; k < products.size(); ++k) {
      ProductRequest& one = products[k];
      OldTile old = old_tile(output_spec(one.path, one.format),
                             {.is_listed = task_.listed.contains(listed_name(one, one.path)),
                              .has_crs = !grid_.dem.place.crs.empty(),
                              .has_categories = !one.breaks.empty()});
      std::optional<Metadata>& found = old.metadata;
      if (found && !one.options.overwrite) refuse_another_product(one.path, *found, *one.product);
      if (old.may_be_replaced) one.options.overwrite = true;
      if (!found || !old.is_whole || !is_up_to_date(*found, records[k])) totals.reset();
      if (totals && k == 0) totals = (*found)[totals_key];
    }
    return totals;
  }

  // Returns the input files of the tile and of the neighbours that supply its halo.
  [[nodiscard]] std::vector<InputFile> inputs_of(const OutputTile& output) const {
    std::vector<InputFile> files;
    const auto add = [&](const Tile* tile) {
      files.insert(files.end(), tile->files.begin(), tile->files.end());
    };
    for (const auto& [at, from] :
         source_rects(output.area, mosaic_.reach(), mosaic_.layout().extent()))
      std::ranges::for_each(mosaic_.tiles_in(from), add);
    for (const auto& [number, tile] : grid_.others.tiles_near(grown(output.area, mosaic_.reach())))
      add(tile);
    return files;
  }

  // The newly made files were checked against the reference, so the kept files pass if they hold
  // the same cells.
  void compare_with_kept(const Commit& made, const OutputTile& output) const {
    for (const StagedFile& file : made.staged()) {
      CheckResult found = compare_files(file.file(), file.output());
      if (found.passed()) continue;
      found.column = output.area.x;
      found.row = output.area.y;
      job_.checker()->add(found);
      job_.warnings().add(
          fmt::format("{} does not hold the cells that its record says; remove it, and --resume "
                      "makes it again.",
                      file.output()));
    }
  }

  void make(const OutputTile& output, const std::vector<ProductRequest>& products,
            const std::vector<std::string>& records, Files files, const Progress& keep_going) {
    const Georeference place{output.area.size(), output.transform, grid_.dem.place.crs};
    std::vector<Output> outputs = grid_.terrain.outputs(products, place);
    for (Output& one : outputs) {
      if (!one.file) continue;
      one.file->description.late_metadata_bytes += record_bytes(request_.main());
      one.file->if_busy = IfBusy::write_too;  // the lock on the VRT keeps other jobs out
    }
    const auto source = std::make_shared<TileSource>(mosaic_, output, task_.unopened, grid_.others);
    Commit commit = job_.commit().part(inputs_of(output));
    if (task_.before_replacing)
      commit.before_replacing([&] { task_.before_replacing(keep_going); });

    const auto extend_mask = [&, shared = counted_elsewhere(output, grid_)](
                                 const Rect& window, bool with_parts, WindowMask& mask) {
      mask.uncounted = shared(window, with_parts);
      // A stats job writes no raster, so cells that are counted elsewhere need no values.
      if (request_.with_distribution)
        std::ranges::move(std::exchange(mask.uncounted.cells, {}),
                          std::back_inserter(mask.unwritten));
      std::ranges::copy(source->unknown_cells(), std::back_inserter(mask.unwritten));
    };
    Pass pass(job_, grid_.terrain,
              {.source = source,
               .cells = output.area,
               .threads = allowance_.threads,
               .memory_share = allowance_.memory,
               .buffers = &mosaic_.memory(),
               .stored = [&](const Rect& area) { return source->stored(area); },
               .extend_mask = extend_mask,
               .commit = &commit,
               .zones = task_.zones},
              std::move(outputs));
    pass.run(keep_going);
    const bool complete = source->complete();
    if (complete) totals_.add(*pass.totals());
    if (files == Files::compare && complete) {
      pass.finish(keep_going);
      compare_with_kept(commit, output);
    }
    if (files != Files::publish || !job_.passed()) return;

    std::vector<Metadata> items;
    items.reserve(records.size());
    for (const std::string& record : records)
      items.push_back(complete ? Metadata{{record_key, record}}
                               : Metadata{{incomplete_key, "YES"}});
    if (complete) items.front()[totals_key] = totals_text(*pass.totals());
    pass.finish(keep_going, items, complete);
    commit.publish(keep_going);
    const std::scoped_lock lock(mutex_);
    complete ? void(++counts.written) : counts.incomplete.push_back(products.front().path);
  }

  Job& job_;
  const TileGrid& grid_;
  const Request& request_;
  Mosaic& mosaic_;
  const TileTask& task_;
  TileBudget allowance_;
  Totals& totals_;
  std::mutex mutex_;
};

}  // namespace

std::string listed_name(const ProductRequest& product, const std::string& path) {
  return fmt::format("{}/{}", product.product->name, path.substr(path.rfind('/') + 1));
}

BatchResult make_tiles(Job& job, TileGrid& grid, const TileTask& task, const Progress& progress) {
  const TileBudget allowance = tile_budget_for(job, grid, task.outputs);
  TileRunner runner(job, grid, task, allowance);
  const std::vector<const OutputTile*> order =
      in_working_order(task.outputs, allowance.concurrent_tiles);
  const std::vector<Tile>& tiles = grid.mosaic.tiles();
  SharedCells& shared = grid.mosaic.shared_cells();
  for (const OutputTile* output : order) shared.await(tiles[output->input]);
  grid.mosaic.allow_more_bytes(allowance.left_over);
  const Worker make_one = [&](Index k, const Progress& keep_going) {
    runner.run(*order[k], keep_going);
    shared.finish(tiles[order[k]->input]);
  };
  for_each_item(
      std::ssize(order), allowance.concurrent_tiles, [&] { return Worker(make_one); }, progress);
  return {.tiles = std::move(runner.counts),
          .device = job.backend().used(),
          .threads = allowance.concurrent_tiles * allowance.threads};
}

namespace {

BatchResult run_in_session(Batch batch, Request request, const std::function<int()>& rank) {
  Options& options = request.options;
  options.execution = single_threaded_by_default(options.execution);
  // The client has already checked that the outputs may be written.
  for (ProductRequest& one : request.products)
    one.options.overwrite = one.options.overwrite || !options.output.resume;

  Warnings warnings;
  std::deque<TileGrid> grids = resolve_grids(std::move(batch.sets), request, warnings);
  TileGrid& grid = grids.at(batch.grid);

  std::vector<InputFile> files;
  for (const TileGrid& one : grids) {
    for (const Tile& tile : one.mosaic.tiles()) {
      for (const InputFile& file : tile.files) files.push_back(input_file(file.path));
    }
  }
  Job job(grid.terrain, open_zones(options.questions, grid.dem, warnings, options.progress),
          warnings, std::move(files));
  job.use(this_machine().for_worker(options.execution, rank, warnings));
  BatchResult result = make_tiles(
      job, grid, {batch.outputs, batch.unopened, std::move(batch.listed)}, options.progress);
  result.totals = job.totals().to_words();
  if (const Checker* checker = job.checker()) result.check = checker->result();
  result.warnings = warnings.all();
  return result;
}

}  // namespace

BatchResult run_batch(Batch batch, Request request, const std::function<int()>& rank) {
  JobSession session(request.options);
  BatchResult result;
  session.run([&] { result = run_in_session(std::move(batch), std::move(request), rank); });
  session.take_secrets_from(result.warnings);
  session.take_secrets_from(result.tiles.failures);
  return result;
}

}  // namespace clino
