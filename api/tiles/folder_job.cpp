#include "api/tiles/folder_job.hpp"

#include <filesystem>
#include <map>

#include "api/describe.hpp"
#include "api/report.hpp"
#include "api/tiles/record.hpp"
#include "api/totals.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "io/output/late_metadata.hpp"
#include "io/output/vrt.hpp"
#include "io/tiles/listing.hpp"
#include "io/tiles/tile_outputs.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

std::vector<OutputTile> output_tiles_of(const std::vector<Tile>& tiles,
                                        std::optional<Index> tile_side) {
  std::vector<OutputTile> outputs;
  const Tile& first = tiles.front();
  if (tiles.size() == 1 && tile_side && first.area.cells() > *tile_side * *tile_side) {
    const Tiling cuts{first.area.size(), {*tile_side, *tile_side}};
    cuts.for_each_in(first.area, [&](Index column, Index row) {
      OutputTile output{fmt::format("{}_{}_{}", stem_of(first.path), row, column),
                        cuts.at(column, row), first.transform};
      const MapPoint corner = map_point(first.transform, static_cast<double>(output.area.x),
                                        static_cast<double>(output.area.y));
      output.transform[0] = corner.x;
      output.transform[3] = corner.y;
      outputs.push_back(output);
    });
    return outputs;
  }
  for (const Tile& tile : tiles)
    outputs.push_back({stem_of(tile.path), tile.area, tile.transform, std::ssize(outputs)});
  std::sort(outputs.begin(), outputs.end(), [](const OutputTile& a, const OutputTile& b) {
    return std::tie(a.area.y, a.area.x, a.input) < std::tie(b.area.y, b.area.x, b.input);
  });
  return outputs;
}

const Request& checked(const Input& input, const Request& request) {
  if (input.handle() != nullptr)
    throw UsageError("An open dataset needs a file as its output, not a folder.");
  for (const ProductRequest& one : request.products) {
    if (!is_folder(one.path)) {
      throw UsageError(fmt::format(
          "Each tile gets a file, so {} must be a folder; end it with a slash.", one.path));
    }
  }
  return request;
}

}  // namespace

bool writes_a_folder(const Input& input, const Request& request) {
  const std::string& path = request.main().path;
  return path.ends_with('/') || (is_folder(path) && is_tile_set(input));
}

FolderJob::FolderJob(const Input& input, const Request& request, std::optional<Index> tile_side)
    : set_(survey_tiles(input, checked(input, request).open_options(warnings_))),
      dem_(settle_dem(set_, request.open_options(warnings_))),
      request_(request.settled(dem_, warnings_)),
      mosaic_(std::move(set_.tiles), set_, dem_.wrap_columns, request_.reach(),
              request_.options.input, warnings_),
      outputs_(output_tiles_of(mosaic_.tiles(), tile_side)),
      zones_(
          open_zones(request_.options.questions, dem_.place, warnings_, request_.options.progress)),
      inputs_({std::exchange(set_.files, {}), zones_.files}),
      vrts_(claim_outputs()),
      summaries_(request_, dem_, inputs_),
      totals_(empty_totals(request_.main(), request_, dem_)),
      all_{.tiles = {.failures = set_.unopened}} {}

// Whatever can be refused is, before any tile is written.
std::deque<StagedFile> FolderJob::claim_outputs() const {
  const OutputOptions& options = request_.options.output;
  const bool may_replace = options.overwrite || options.resume;
  for (const ProductRequest& one : request_.products) {
    std::map<std::string, Index> makers;
    bool met_a_file = false;
    for (const OutputTile& output : outputs_) {
      const std::string path = path_of(output, one, mosaic_);
      if (const auto [other, is_new] = makers.emplace(path, output.input); !is_new) {
        throw InputError(fmt::format(
            "{} and {} would both be written to {}; rename one, or write a mosaic.",
            mosaic_.tiles()[other->second].path, mosaic_.tiles()[output.input].path, path));
      }
      std::error_code ignored;
      if (options.resume && !options.overwrite && !met_a_file && fs::exists(path, ignored)) {
        met_a_file = true;
        refuse_another_product(path, metadata_in(path).value_or(Metadata()), *one.product);
      }
      if (inputs_.contains(path)) {
        throw OutputError(fmt::format(
            "Writing {} would destroy a file of the input; name another folder.", path));
      }
      if (!may_replace && fs::exists(path, ignored)) {
        throw OutputError(fmt::format(
            "{} already exists; --resume keeps what is up to date, and --overwrite replaces all.",
            path));
      }
    }
  }
  std::deque<StagedFile> vrts;
  for (const ProductRequest& one : request_.products) {
    std::error_code error;
    if (!one.path.starts_with("/vsi")) fs::create_directories(one.path, error);
    if (error) fail_to_write(one.path, error.value());
    vrts.emplace_back(fs::path(one.path) / fmt::format("{}.vrt", one.product->name), may_replace,
                      inputs_);
  }
  return vrts;
}

// A tile that would not open most likely belongs in a gap, if the set has one.
UnopenedTiles FolderJob::unopened() const {
  if (set_.unopened.empty()) return UnopenedTiles::none;
  for (const OutputTile& output : outputs_) {
    for (const SourceRect& halo : mosaic_.halo_around(output.area)) {
      if (!mosaic_.gaps_in(halo.from).empty()) return UnopenedTiles::in_a_gap;
    }
  }
  return UnopenedTiles::anywhere;
}

void FolderJob::run(const DevicePolicy& devices) {
  const Options& options = request_.options;
  const auto backend = devices.for_files(
      options.execution,
      request_.workload(cells_of(outputs_), mosaic_.layout(), std::ssize(outputs_)), warnings_);
  add(make_tiles({options, dem_, *backend, inputs_, warnings_, options.check ? &checker_ : nullptr,
                  zones_.zones.get(), summaries_.preview()},
                 request_, mosaic_, outputs_, unopened(), *totals_));
}

std::vector<Batch> FolderJob::batches(Index fewest) const {
  if (!request_.options.output.preview.empty()) {
    throw UsageError(
        "--preview would send cells from the workers; make it from the VRT, or run on one "
        "machine.");
  }
  constexpr Index most_outputs = 64;
  const Index enough_cells =
      std::min(Index{1} << 28, cells_of(outputs_) / std::max<Index>(fewest, 1));
  const UnopenedTiles unopened_tiles = unopened();
  std::vector<Batch> batches;
  for (auto next = outputs_.begin(); next != outputs_.end();) {
    Batch& batch = batches.emplace_back(set_, std::vector<OutputTile>(), unopened_tiles);
    std::map<const Tile*, Index> needed;
    do {
      batch.outputs.push_back(*next);
      for (const Tile* tile : mosaic_.tiles_in(next->area)) needed[tile];
      for (const SourceRect& halo : mosaic_.halo_around(next->area)) {
        for (const Tile* tile : mosaic_.tiles_in(halo.from)) needed[tile];
      }
      ++next;
    } while (next != outputs_.end() && std::ssize(batch.outputs) < most_outputs &&
             cells_of(batch.outputs) + next->area.cells() <= enough_cells);
    for (auto& [tile, number] : needed) {
      number = std::ssize(batch.set.tiles);
      // Workers have working folders of their own.
      Tile& copy = batch.set.tiles.emplace_back(*tile);
      std::error_code ignored;
      if (fs::exists(copy.path, ignored)) copy.path = fs::absolute(copy.path, ignored);
      for (InputFile& file : copy.files) file.path = fs::absolute(file.path, ignored);
    }
    for (OutputTile& output : batch.outputs)
      output.input = needed.at(&mosaic_.tiles()[output.input]);
  }
  return batches;
}

void FolderJob::add(const BatchResult& result) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  all_.tiles.written += result.tiles.written;
  all_.tiles.kept += result.tiles.kept;
  append(all_.tiles.failures, result.tiles.failures);
  append(all_.tiles.incomplete, result.tiles.incomplete);
  if (!result.totals.empty()) totals_->add(result.totals);
  checker_.add(result.check);
  if (all_.device.kind != Device::cuda) all_.device = result.device;
  all_.threads = std::max(all_.threads, result.threads);
  for (const std::string& warning : result.warnings) warnings_.add(warning);
}

Report FolderJob::finish() {
  for (const ProductRequest& one : request_.products) remove_abandoned_scratch(one.path, inputs_);
  const Checker* checker = request_.options.check ? &checker_ : nullptr;
  Report report =
      report_of(request_, dem_,
                {totals_.get(), zones_.zones.get(), checker, all_.device, all_.threads}, warnings_);
  report.tiles = all_.tiles;
  report.warnings = warnings_.all();
  TileCounts& tiles = *report.tiles;
  std::sort(tiles.failures.begin(), tiles.failures.end());
  std::sort(tiles.incomplete.begin(), tiles.incomplete.end());
  if (!tiles.failures.empty() || !tiles.incomplete.empty()) {
    throw TilesError(fmt::format("Of the tiles of {}, {} could not be read, and {} beside those "
                                 "lack an edge; mend them and run again with --resume.",
                                 dem_.name, tiles.failures.size(), tiles.incomplete.size()),
                     report);
  }
  if (!checker_.result().passed()) return report;

  std::vector<StagedFile*> ready;
  for (const ProductRequest& one : request_.products) {
    std::vector<VrtSource> sources;
    sources.reserve(outputs_.size());
    for (const OutputTile& output : outputs_)
      sources.push_back({fs::path(path_of(output, one, mosaic_)).filename(), output.area});
    const Metadata statistics =
        ready.empty() ? statistics_items(stored_statistics(*totals_), dem_.place.size.cells())
                      : Metadata();
    StagedFile& vrt = vrts_[ready.size()];
    vrt.write(vrt_over(sources, describe(one, request_.options, dem_, dem_.place), one.cells,
                       statistics));
    ready.push_back(&vrt);
  }
  summaries_.finish(report, *totals_, ready);
  require_unchanged(inputs_.all());
  publish(ready);
  vrts_.clear();
  return report;
}

}  // namespace clino
