#include "api/tiles/folder_job.hpp"

#include <filesystem>
#include <map>

#include "api/describe.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "io/output/late_metadata.hpp"
#include "io/tiles/listing.hpp"
#include "io/tiles/tile_outputs.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return path.ends_with('/') || fs::is_directory(path, ignored);
}

// N00E011.hgt.zip is N00E011.
std::string stem_of(const std::string& path) {
  fs::path name =
      fs::path(path.substr(0, path.starts_with("/vsi") ? path.rfind('?') : path.npos)).filename();
  if (is_one_of(lowercase(name.extension().string()), {".zip", ".gz"})) name = name.stem();
  return name.stem();
}

std::vector<Piece> pieces_of(const std::vector<Tile>& tiles, std::optional<Index> window_side) {
  std::vector<Piece> pieces;
  const Tile& first = tiles.front();
  if (tiles.size() == 1 && window_side && first.area.cells() > *window_side * *window_side) {
    const Tiling windows{first.area.size(), {*window_side, *window_side}};
    windows.for_each_in(first.area, [&](Index column, Index row) {
      Piece piece{concat(stem_of(first.path), "_", row, "_", column), windows.at(column, row),
                  first.transform};
      const MapPoint corner = map_point(first.transform, static_cast<double>(piece.area.x),
                                        static_cast<double>(piece.area.y));
      piece.transform[0] = corner.x;
      piece.transform[3] = corner.y;
      pieces.push_back(piece);
    });
    return pieces;
  }
  for (const Tile& tile : tiles)
    pieces.push_back({stem_of(tile.path), tile.area, tile.transform, std::ssize(pieces)});
  std::sort(pieces.begin(), pieces.end(), [](const Piece& a, const Piece& b) {
    return std::tie(a.area.y, a.area.x, a.tile) < std::tie(b.area.y, b.area.x, b.tile);
  });
  return pieces;
}

Request checked(const Input& input, Request request) {
  if (input.handle() != nullptr)
    throw UsageError("An open dataset needs a file as its output, not a folder.");
  for (const Wanted& one : request.wanted) {
    if (!is_folder(one.path)) {
      throw UsageError(concat("Each tile gets a file, so ", one.path,
                              " must be a folder; end it with a slash."));
    }
    Warnings none;
    const Output its_format_is_checked(one.path, one.options, one.cells, none);
  }
  return request;
}

}  // namespace

bool writes_a_folder(const Input& input, const Request& request) {
  const std::string& path = request.main().path;
  return path.ends_with('/') || (is_folder(path) && is_tile_set(input));
}

FolderJob::FolderJob(const Input& input, Request request, std::optional<Index> window_side)
    : request_(checked(input, std::move(request))),
      set_(survey_tiles(input, request_.opening(warnings_))),
      dem_(settle_dem(set_, request_.opening(warnings_))),
      mosaic_(std::move(set_.tiles), set_, dem_.wrap_columns, request_.options.input, warnings_),
      pieces_(pieces_of(mosaic_.tiles(), window_side)) {
  inputs_.add(std::exchange(set_.files, {}));
  all_.tiles.failures = set_.unplaced;
  claim_outputs();
}

// Whatever can be refused is, before any tile is written.
void FolderJob::claim_outputs() {
  const OutputOptions& options = request_.options.output;
  const bool may_replace = options.overwrite || options.resume;
  for (const Wanted& one : request_.wanted) {
    std::map<std::string, Index> makers;
    for (const Piece& piece : pieces_) {
      const std::string path = path_of(piece, one, mosaic_);
      if (const auto [other, is_new] = makers.emplace(path, piece.tile); !is_new) {
        throw InputError(concat(mosaic_.tiles()[other->second].path, " and ",
                                mosaic_.tiles()[piece.tile].path, " would both be written to ",
                                path, "; rename one, or write a mosaic."));
      }
      std::error_code ignored;
      if (inputs_.contains(path)) {
        throw OutputError(
            concat("Writing ", path, " would destroy a file of the input; name another folder."));
      }
      if (!may_replace && fs::exists(path, ignored)) {
        throw OutputError(concat(
            path,
            " already exists; --resume keeps what is up to date, and --overwrite replaces all."));
      }
    }
  }
  for (const Wanted& one : request_.wanted) {
    std::error_code error;
    if (!one.path.starts_with("/vsi")) fs::create_directories(one.path, error);
    if (error) fail_to_write(one.path, error.value());
    vrts_.emplace_back(fs::path(one.path) / concat(one.product->name, ".vrt"), may_replace,
                       inputs_);
  }
  answers_.emplace(request_, dem_, inputs_, warnings_);
}

// A tile that would not open most likely belongs in a gap, if the set has one.
Unplaced FolderJob::unplaced() const {
  if (set_.unplaced.empty()) return Unplaced::nothing;
  for (const Piece& piece : pieces_) {
    for (const RimPart& part : rim_of(piece.area, mosaic_.layout())) {
      if (!mosaic_.gaps_in(part.cells).empty()) return Unplaced::may_fill_a_gap;
    }
  }
  return Unplaced::may_lie_anywhere;
}

void FolderJob::run(const Machine& machine) {
  const auto backend = machine.start(request_.options.execution, cells_of(pieces_), warnings_);
  Outcome outcome = run_pieces({request_, dem_, *answers_, *backend, inputs_, warnings_}, mosaic_,
                               pieces_, unplaced());
  outcome.device = backend->used();
  add(outcome);
}

std::vector<Share> FolderJob::shares(Index fewest) const {
  if (!request_.options.output.preview.empty()) {
    throw UsageError(
        "--preview would send cells from the workers; make it from the VRT, or run on one "
        "machine.");
  }
  constexpr Index most_pieces = 64;
  const Index enough_cells =
      std::min(Index{1} << 28, cells_of(pieces_) / std::max<Index>(fewest, 1));
  const Unplaced doubt = unplaced();
  std::vector<Share> shares;
  for (auto next = pieces_.begin(); next != pieces_.end();) {
    Share& share = shares.emplace_back(set_, std::vector<Piece>(), doubt);
    std::map<const Tile*, Index> needed;
    do {
      share.pieces.push_back(*next);
      for (const Tile* tile : mosaic_.tiles_in(next->area)) needed[tile];
      for (const RimPart& part : rim_of(next->area, mosaic_.layout())) {
        for (const Tile* tile : mosaic_.tiles_in(part.cells)) needed[tile];
      }
      ++next;
    } while (next != pieces_.end() && std::ssize(share.pieces) < most_pieces &&
             cells_of(share.pieces) + next->area.cells() <= enough_cells);
    for (auto& [tile, number] : needed) {
      number = std::ssize(share.set.tiles);
      // Workers have working folders of their own.
      std::string& path = share.set.tiles.emplace_back(*tile).path;
      if (std::error_code ignored; fs::exists(path, ignored)) path = fs::absolute(path, ignored);
    }
    for (Piece& piece : share.pieces) piece.tile = needed.at(&mosaic_.tiles()[piece.tile]);
  }
  return shares;
}

void FolderJob::add(const Outcome& outcome) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  all_.tiles.written += outcome.tiles.written;
  all_.tiles.kept += outcome.tiles.kept;
  append(all_.tiles.failures, outcome.tiles.failures);
  append(all_.tiles.incomplete, outcome.tiles.incomplete);
  if (!outcome.totals.empty()) answers_->totals().add(outcome.totals);
  answers_->checker().add(outcome.check);
  if (all_.device.kind != Device::cuda) all_.device = outcome.device;
  all_.threads = std::max(all_.threads, outcome.threads);
  for (const std::string& warning : outcome.warnings) warnings_.add(warning);
}

Report FolderJob::finish() {
  Report report{.input = dem_.name,
                .device = all_.device.kind,
                .device_name = all_.device.name,
                .threads = all_.threads,
                .tiles = all_.tiles};
  answers_->fill(report);
  report.warnings = warnings_.all();
  TileCounts& tiles = *report.tiles;
  std::sort(tiles.failures.begin(), tiles.failures.end());
  std::sort(tiles.incomplete.begin(), tiles.incomplete.end());
  if (!tiles.failures.empty() || !tiles.incomplete.empty()) {
    throw TilesError(concat("Of the tiles of ", dem_.name, ", ", tiles.failures.size(),
                            " could not be read, and ", tiles.incomplete.size(),
                            " beside those lack an edge; mend them and run again with --resume."),
                     report);
  }
  if (!answers_->check_passed()) return report;

  std::vector<Staging*> ready;
  for (const Wanted& one : request_.wanted) {
    std::vector<VrtSource> sources;
    sources.reserve(pieces_.size());
    for (const Piece& piece : pieces_)
      sources.push_back({fs::path(path_of(piece, one, mosaic_)).filename(), piece.area});
    const Metadata statistics =
        ready.empty()
            ? statistics_items(stored_statistics(answers_->totals()), dem_.place.size.cells())
            : Metadata();
    Staging& vrt = vrts_[ready.size()];
    vrt.write(vrt_over(sources, describe(one, request_.options, dem_, dem_.place), one.cells,
                       statistics));
    ready.push_back(&vrt);
  }
  answers_->finish(report, ready);
  Staging::publish(ready);
  vrts_.clear();
  return report;
}

}  // namespace clino
