#include "jobs/tiles/output_tiles.hpp"

#include "core/platform/path.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "io/output/raster_writer.hpp"
#include "io/tiles/tile_outputs.hpp"
#include "jobs/tiles/record.hpp"

namespace clino {
namespace {

OutputTile part_of(const OutputTile& output, const Rect& cells, std::string name) {
  OutputTile part{std::move(name), cells, output.transform, output.input};
  if (cells == output.area) return part;
  const MapPoint corner = map_point(output.transform, static_cast<double>(cells.x - output.area.x),
                                    static_cast<double>(cells.y - output.area.y));
  part.transform[0] = corner.x;
  part.transform[3] = corner.y;
  return part;
}

// Returns the first of the paths that may exist. Paths are looked up in batches, for the sake of
// object storage. A path to which the server denies access may exist.
std::optional<FoundFile> first_that_may_exist(const std::vector<std::string>& paths,
                                              const Progress& keep_going) {
  constexpr std::size_t at_once = 64;
  for (std::size_t first = 0; first < paths.size(); first += at_once) {
    report(keep_going, 0);
    const std::span some = std::span(paths).subspan(first, std::min(at_once, paths.size() - first));
    const std::vector<Location> files(some.begin(), some.end());
    const std::vector<Entry> entries = files.front().store().look_at(files);
    const auto found = std::ranges::find_if(entries, &Entry::may_exist);
    if (found != entries.end()) return FoundFile{files[found - entries.begin()], *found};
  }
  return std::nullopt;
}

}  // namespace

std::vector<OutputTile> output_tiles_of(const TileGrid& grid, std::span<const std::string> names,
                                        std::optional<Index> tile_side) {
  const std::vector<Tile>& tiles = grid.mosaic.tiles();
  const Dem& dem = grid.dem;
  std::vector<OutputTile> outputs;
  const auto add = [&](const OutputTile& output) {
    bool added = false;
    for (const SourceRect& part :
         source_rects(cells_wanted(dem), {0, 0}, {dem.place.size, dem.wrap_columns})) {
      const Rect cells = intersection(output.area, part.from);
      if (cells.empty() || (dem.clip && !touches_clip(dem, cells))) continue;
      // An area that crosses the antimeridian may include both ends of a tile, as two outputs.
      outputs.push_back(
          part_of(output, cells, output.name + (std::exchange(added, true) ? "_2" : "")));
    }
  };
  for (const Tile& tile : tiles) {
    const Index number = &tile - tiles.data();
    const OutputTile all{names[number], tile.area, tile.transform, number};
    if (tiles.size() > 1 || !grid.others.empty() || !tile_side ||
        tile.area.cells() <= *tile_side * *tile_side) {
      add(all);
      continue;
    }
    const Tiling cuts{tile.area.size(), {*tile_side, *tile_side}};
    cuts.for_each_in(tile.area, [&](Index column, Index row) {
      add(part_of(all, cuts.at(column, row), fmt::format("{}_{}_{}", all.name, row, column)));
    });
  }
  std::ranges::sort(outputs, {}, [](const OutputTile& one) {
    return std::tuple(one.area.y, one.area.x, one.input);
  });
  return outputs;
}

std::string path_of(const OutputTile& output, const ProductRequest& product, const Mosaic& mosaic) {
  const std::string own = Path(mosaic.tiles()[output.input].path).extension();
  const std::string usual = extension_for(product.format.driver);
  const bool keeps_own = usual == ".tif" && is_one_of(lowercase(own), {".tif", ".tiff"});
  return Path(product.path) / (output.name + (keeps_own ? own : usual));
}

std::set<std::string> reserve_tiles(const ProductRequest& product,
                                    const std::deque<TileGrid>& grids,
                                    const std::vector<std::vector<OutputTile>>& outputs,
                                    Commit& commit) {
  std::map<std::string, const Tile*> makers;
  std::vector<std::string> paths;
  std::set<std::string> names;
  for (std::size_t k = 0; k < grids.size(); ++k) {
    for (const OutputTile& output : outputs[k]) {
      const std::string& path = paths.emplace_back(path_of(output, product, grids[k].mosaic));
      const Tile& maker = grids[k].mosaic.tiles()[output.input];
      if (const auto [other, is_new] = makers.emplace(path, &maker); !is_new) {
        throw InputError(
            fmt::format("{} and {} would both be written to {}; rename one, or write a mosaic.",
                        other->second->path, maker.path, path));
      }
      if (commit.inputs().contains(path)) {
        throw OutputError(
            fmt::format("Writing {} would destroy a file of the input; name another folder.", path),
            {}, ErrorCode::output_is_input);
      }
      commit.reserve(output_spec(path, product.format));
      names.insert(Path(path).filename());
    }
  }
  const std::optional<FoundFile> taken =
      product.options.overwrite
          ? std::nullopt
          : first_that_may_exist(paths, grids.front().request.options.progress);
  if (!taken) return names;
  const std::string& path = taken->location.name();
  if (!taken->entry.exists()) refuse_unknown_existence(taken->location, taken->entry);
  if (!product.options.resume) {
    throw OutputError(
        fmt::format(
            "{} already exists; --resume keeps what is up to date, and --overwrite replaces all.",
            path),
        "resume", ErrorCode::output_exists);
  }
  refuse_another_product(path, metadata_in(path).value_or(Metadata()), *product.product);
  return names;
}

}  // namespace clino
