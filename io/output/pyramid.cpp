#include "io/output/pyramid.hpp"

#include <mutex>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"

namespace clino {

Pyramid::Level::Level(const Staging& staging, const TileRules& level_rules, std::size_t number)
    : rules(level_rules),
      encoded_file(staging.scratch(concat("encoded-", number)), staging.output()),
      reduced_file(staging.scratch(concat("reduced-", number)), staging.output()),
      encoded(rules.tiles.count()),
      reduced(rules.tiles.count()),
      sink(rules, [this](const EncodedTile& tile) { store(tile); }) {}

void Pyramid::Level::store(const EncodedTile& tile) {
  const auto append = [](PosixFile& file, std::span<const std::byte> bytes) {
    const Extent extent{file.size(), bytes.size()};
    file.append(bytes);
    return extent;
  };
  encoded[tile.index] = append(encoded_file, tile.bytes);
  reduced[tile.index] = append(
      reduced_file, std::as_bytes(std::span(tile.reduced.data, tile.reduced.size().cells())));
}

Pyramid::Pyramid(const Staging& staging, const std::vector<Size>& sizes, const TileRules& rules) {
  for (const Size size : sizes) {
    TileRules level = rules;
    level.tiles.raster = size;
    if (levels_.size() + 1 == sizes.size()) level.cells.reduction = Reduction::none;
    levels_.emplace_back(staging, level, levels_.size());
  }
}

// An overview's tile from the four tiles under it. False if all four are void.
bool Pyramid::assemble(Level& finer, Index column, Index row, View<float> tile,
                       std::vector<float>& quarter) {
  const Tiling& tiles = finer.rules.tiles;
  const Rect under =
      intersection({2 * column, 2 * row, 2, 2}, {0, 0, tiles.columns(), tiles.rows()});
  bool any = false;
  for (Index y = under.y; y < under.bottom(); ++y) {
    for (Index x = under.x; x < under.right(); ++x) {
      const Rect area = tiles.at(x, y);
      const View<float> to =
          tile.part({x % 2 * tiles.piece.width / 2, y % 2 * tiles.piece.height / 2,
                     ceil_div(area.width, 2), ceil_div(area.height, 2)});
      const Extent extent = finer.reduced[y * tiles.columns() + x];
      if (extent.size == 0) {
        fill_cells(to, finer.rules.cells.nodata);
        continue;
      }
      quarter.resize(to.size().cells());
      finer.reduced_file.read_exactly(extent.offset, std::as_writable_bytes(std::span(quarter)));
      copy_cells(dense_view(quarter.data(), to.size()), to);
      any = true;
    }
  }
  return any;
}

void Pyramid::make_overviews(int threads, const Progress& keep_going) {
  for (std::size_t number = 1; number < levels_.size(); ++number) {
    Level& level = levels_[number];
    const Tiling& tiles = level.rules.tiles;
    std::mutex writing;
    const auto make_worker = [&]() -> Worker {
      return [&, lane = std::shared_ptr(level.sink.open_lane()),
              cells = std::vector<float>(tiles.piece.cells()),
              quarter = std::vector<float>()](Index index, const Progress&) mutable {
        const Index column = index % tiles.columns();
        const Index row = index / tiles.columns();
        const Rect area = tiles.at(column, row);
        const View<float> tile{cells.data(), area.width, area.height, tiles.piece.width};
        if (assemble(levels_[number - 1], column, row, tile, quarter)) {
          lane->encode(area, tile);
        } else {
          lane->encode_void(area);
        }
        const std::scoped_lock lock(writing);
        lane->write();
      };
    };
    for_each_item(tiles.count(), threads, make_worker, at_its_end(keep_going));
  }
}

void Pyramid::write_to(TiffWriter& writer, const Progress& keep_going) {
  std::vector<std::byte> bytes;
  for (auto number = static_cast<int>(levels_.size()) - 1; number >= 0; --number) {
    Level& level = levels_[number];
    writer.choose_level(number);
    writer.file().reserve(static_cast<Index>(level.encoded_file.size()) + 1);
    for (Index index = 0; index < std::ssize(level.encoded); ++index) {
      report(keep_going, 1);
      bytes.resize(level.encoded[index].size);
      level.encoded_file.read_exactly(level.encoded[index].offset, bytes);
      writer.write(index, bytes);
    }
  }
}

}  // namespace clino
