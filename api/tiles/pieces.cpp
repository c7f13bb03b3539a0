#include "api/tiles/pieces.hpp"

#include <sys/resource.h>

#include <filesystem>

#include "api/tiles/record.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/tiles/tile_outputs.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

// How many pieces are worked on at once, and what each gets.
struct Allowance {
  int side_by_side;
  int threads;
  Index memory;
};

Allowance allowance_for(const Workshop& shop, const Mosaic& mosaic,
                        const std::vector<Piece>& pieces) {
  const ExecutionOptions& execution = shop.request.options.execution;
  PlanRequest all{.threads = threads_of(execution), .planes = std::ssize(shop.request.wanted)};
  shop.answers.shape(all);
  const Index standing = library_bytes + all.other_bytes + mosaic.layout().standing_bytes;
  const Index spare = execution.memory.value_or(default_memory(all)) - standing;

  // A COG has two scratch files for each level.
  rlimit files{1024, 1024};
  getrlimit(RLIMIT_NOFILE, &files);
  const Index files_each =
      4 + all.planes * (uppercase(shop.request.main().options.format) == "COG" ? 16 : 2);
  const Index by_files =
      (static_cast<Index>(std::min<rlim_t>(files.rlim_cur, 1 << 20)) - 100) / files_each;

  // A large one keeps all the threads busy by itself.
  Index largest = 0;
  for (const Piece& piece : pieces) largest = std::max(largest, piece.area.cells());
  const Index by_size = largest > Index{1} << 26 ? 1 : all.threads;
  const Index by_memory = spare / (all.planes * (Index{12} << 20));
  const Index at_once =
      std::max<Index>(1, std::min({by_size, by_files, by_memory, std::ssize(pieces)}));
  return {static_cast<int>(at_once), static_cast<int>(all.threads / at_once),
          standing + spare / at_once};
}

// The cells that a later tile has too, and counts. In rectangles that do not overlap.
std::vector<Rect> counted_elsewhere(const Piece& piece, const Mosaic& mosaic) {
  std::vector<Rect> cells;
  for (const Tile* tile : mosaic.tiles_in(piece.area)) {
    if (tile <= &mosaic.tiles()[piece.tile]) continue;
    cells = without(cells, tile->area);
    cells.push_back(intersection(tile->area, piece.area));
  }
  return cells;
}

// Deals out runs of neighbours like cards, so that each piece starts after the one to its left has
// been read, and finds that edge in FarEdges.
std::vector<const Piece*> in_order_of_work(const std::vector<Piece>& pieces, Index side_by_side) {
  constexpr Index run = 4;
  const Index count = std::ssize(pieces);
  std::vector<const Piece*> order;
  for (Index first = 0; first < count; first += side_by_side * run) {
    const Index end = std::min(count, first + side_by_side * run);
    for (Index step = 0; step < run; ++step) {
      for (Index k = first + step; k < end; k += run) order.push_back(&pieces[k]);
    }
  }
  return order;
}

class Runner {
 public:
  Runner(const Workshop& shop, Mosaic& mosaic, Unplaced unplaced, Allowance allowance)
      : shop_(shop), mosaic_(mosaic), unplaced_(unplaced), allowance_(allowance) {}

  void run(const Piece& piece, const Progress& keep_going) try {
    std::vector<Wanted> wanted = shop_.request.wanted;
    std::vector<Metadata> records;
    for (Wanted& one : wanted) {
      records.push_back({{record_key, record_of(one, shop_, mosaic_, piece)}});
      one.path = path_of(piece, one, mosaic_);
    }
    const std::optional<std::string> totals =
        shop_.request.options.output.resume ? totals_if_up_to_date(wanted, records) : std::nullopt;
    if (!totals) return make(piece, std::move(wanted), std::move(records), keep_going);

    // Its files stay. Zones and a picture need its cells again, and so may its totals.
    if (shop_.answers.needs_cells() || !add_totals(*totals, shop_.answers.totals())) {
      wanted.resize(1);
      wanted.front().path.clear();
      make(piece, std::move(wanted), {}, keep_going);
    }
    const std::scoped_lock lock(mutex_);
    ++counts.kept;
  } catch (const InputError& error) {
    const std::scoped_lock lock(mutex_);
    counts.failures.emplace_back(error.what());
  }

  TileCounts counts;

 private:
  // A file that clino did not make is not --resume's to replace.
  static std::optional<std::string> totals_if_up_to_date(std::vector<Wanted>& wanted,
                                                         std::vector<Metadata>& records) {
    std::optional<std::string> totals = "";
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      std::optional<Metadata> found = metadata_in(wanted[k].path);
      if (!found || found->contains("CLINO_PRODUCT")) wanted[k].options.overwrite = true;
      if (!found || (*found)[record_key] != records[k][record_key]) totals.reset();
      if (totals && k == 0) totals = (*found)[totals_key];
    }
    return totals;
  }

  void make(const Piece& piece, std::vector<Wanted> wanted, std::vector<Metadata> records,
            const Progress& keep_going) {
    const std::string path = wanted.front().path;
    Part part(std::move(wanted), shop_.warnings);
    PieceSource source(mosaic_, piece, unplaced_);
    part.compute(
        shop_,
        {.source = source,
         .cells = piece.area,
         .place = {piece.area.size(), piece.transform, shop_.dem.place.crs},
         .threads = allowance_.threads,
         .memory = allowance_.memory,
         .counted_elsewhere = counted_elsewhere(piece, mosaic_),
         .record_bytes = record_bytes(shop_.request.main()),
         .filter = [&](Sink& next, float nodata) { return source.blanking(next, nodata); }},
        keep_going);
    const bool complete = source.complete();
    if (complete) shop_.answers.totals().add(part.ledger());
    if (records.empty() || !shop_.answers.check_passed()) return;

    records.front()[totals_key] = totals_text(part.ledger());
    if (!complete) records.assign(records.size(), {{incomplete_key, "YES"}});
    std::vector<Staging*> ready;
    part.finish(ready, keep_going, records, complete);
    Staging::publish(ready);
    const std::scoped_lock lock(mutex_);
    complete ? void(++counts.written) : counts.incomplete.push_back(path);
  }

  const Workshop& shop_;
  Mosaic& mosaic_;
  Unplaced unplaced_;
  Allowance allowance_;
  std::mutex mutex_;
};

}  // namespace

std::string path_of(const Piece& piece, const Wanted& wanted, const Mosaic& mosaic) {
  const std::string own = fs::path(mosaic.tiles()[piece.tile].path).extension();
  const std::string usual = extension_for(driver_for("", wanted.options));
  const bool keeps_own = usual == ".tif" && is_one_of(lowercase(own), {".tif", ".tiff"});
  return fs::path(wanted.path) / (piece.name + (keeps_own ? own : usual));
}

Outcome run_pieces(const Workshop& shop, Mosaic& mosaic, const std::vector<Piece>& pieces,
                   Unplaced unplaced) {
  const Allowance allowance = allowance_for(shop, mosaic, pieces);
  Runner runner(shop, mosaic, unplaced, allowance);
  const std::vector<const Piece*> order = in_order_of_work(pieces, allowance.side_by_side);
  for_each_item(
      std::ssize(pieces), allowance.side_by_side,
      [&]() -> Worker {
        return [&](Index k, const Progress& keep_going) { runner.run(*order[k], keep_going); };
      },
      shop.request.options.progress);
  return {.tiles = std::move(runner.counts), .threads = allowance.side_by_side * allowance.threads};
}

Outcome run_share(Share share, Request request) {
  // The client has checked the outputs' places, and writes the report.
  Options& options = request.options;
  for (Wanted& one : request.wanted)
    one.options.overwrite = one.options.overwrite || !options.output.resume;
  request.writes_answers = false;

  Warnings warnings;
  const Dem dem = settle_dem(share.set, request.opening(warnings));
  Mosaic mosaic(std::move(share.set.tiles), share.set, dem.wrap_columns, options.input, warnings);
  InputFiles inputs;
  for (const Tile& tile : mosaic.tiles()) inputs.add({tile.path});
  Answers answers(request, dem, inputs, warnings);
  const auto backend = this_machine().start(options.execution, cells_of(share.pieces), warnings);
  Outcome outcome = run_pieces({request, dem, answers, *backend, inputs, warnings}, mosaic,
                               share.pieces, share.unplaced);
  outcome.totals = answers.totals().to_words();
  outcome.check = answers.checker().result();
  outcome.device = backend->used();
  outcome.warnings = warnings.all();
  return outcome;
}

}  // namespace clino
