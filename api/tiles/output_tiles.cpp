#include "api/tiles/output_tiles.hpp"

#include <filesystem>

#include <atomic>
#include "api/tiles/record.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "io/output/delivery.hpp"
#include "io/session.hpp"
#include "io/tiles/tile_outputs.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

OutputTile part_of(const OutputTile& output, const Rect& cells, std::string name) {
  OutputTile part{std::move(name), cells, output.transform, output.input};
  if (cells == output.area) return part;
  const MapPoint corner = map_point(output.transform, static_cast<double>(cells.x - output.area.x),
                                    static_cast<double>(cells.y - output.area.y));
  part.transform[0] = corner.x;
  part.transform[3] = corner.y;
  return part;
}

// Of object storage, several are asked at once.
std::optional<std::string> first_that_exists(const std::vector<std::string>& paths,
                                             const Progress& keep_going) {
  std::atomic<Index> first = std::ssize(paths);
  const auto ask = [&](Index k, const Progress& /*keep_going*/) {
    if (k >= first || !output_exists(paths[k])) return;
    for (Index seen = first; k < seen && !first.compare_exchange_weak(seen, k);) {
    }
  };
  for_each_item(
      std::ssize(paths), is_remote(paths.front()) ? 16 : 1, [&] { return ask; },
      [&](double /*of_asking*/) { return !keep_going || keep_going(0); });
  return first < std::ssize(paths) ? std::optional(paths[first]) : std::nullopt;
}

}  // namespace

std::vector<OutputTile> output_tiles_of(const TileGrid& grid, std::optional<Index> tile_side) {
  const std::vector<Tile>& tiles = grid.mosaic.tiles();
  const Dem& dem = grid.dem;
  std::vector<OutputTile> outputs;
  const auto add = [&](const OutputTile& output) {
    bool added = false;
    for (const SourceRect& part :
         source_rects(cells_wanted(dem), {0, 0}, {dem.place.size, dem.wrap_columns})) {
      const Rect cells = intersection(output.area, part.from);
      if (cells.empty() || (dem.clip && !touches_clip(dem, cells))) continue;
      // An area across 180 degrees may have both ends of a tile.
      outputs.push_back(
          part_of(output, cells, output.name + (std::exchange(added, true) ? "_2" : "")));
    }
  };
  for (const Tile& tile : tiles) {
    const OutputTile all{stem_of(tile.path), tile.area, tile.transform, &tile - tiles.data()};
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
  const std::string own = fs::path(mosaic.tiles()[output.input].path).extension();
  const std::string usual = extension_for(product.format.driver);
  const bool keeps_own = usual == ".tif" && is_one_of(lowercase(own), {".tif", ".tiff"});
  return fs::path(product.path) / (output.name + (keeps_own ? own : usual));
}

void refuse_taken_paths(const ProductRequest& product, const std::deque<TileGrid>& grids,
                        const std::vector<std::vector<OutputTile>>& outputs,
                        const InputFiles& inputs) {
  std::map<std::string, const Tile*> makers;
  std::vector<std::string> paths;
  for (std::size_t k = 0; k < grids.size(); ++k) {
    for (const OutputTile& output : outputs[k]) {
      const std::string& path = paths.emplace_back(path_of(output, product, grids[k].mosaic));
      const Tile& maker = grids[k].mosaic.tiles()[output.input];
      if (const auto [other, is_new] = makers.emplace(path, &maker); !is_new) {
        throw InputError(
            fmt::format("{} and {} would both be written to {}; rename one, or write a mosaic.",
                        other->second->path, maker.path, path));
      }
      if (inputs.contains(path)) {
        throw OutputError(fmt::format(
            "Writing {} would destroy a file of the input; name another folder.", path));
      }
    }
  }
  if (product.options.overwrite) return;
  const std::optional<std::string> taken =
      first_that_exists(paths, grids.front().request.options.progress);
  if (!taken) return;
  if (!product.options.resume) {
    throw OutputError(fmt::format(
        "{} already exists; --resume keeps what is up to date, and --overwrite replaces all.",
        *taken));
  }
  refuse_another_product(*taken, metadata_in(*taken).value_or(Metadata()), *product.product);
}

}  // namespace clino
