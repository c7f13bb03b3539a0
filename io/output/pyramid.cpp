#include "io/output/pyramid.hpp"

#include <mutex>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"

namespace clino {

Pyramid::Level::Level(const StagedFile& staged, const BlockRules& level_rules, std::size_t number)
    : rules(level_rules),
      encoded_file(staged.scratch() / fmt::format("encoded-{}", number), staged.output()),
      reduced_file(staged.scratch() / fmt::format("reduced-{}", number), staged.output()),
      encoded(rules.blocks.count()),
      reduced(rules.blocks.count()),
      sink(rules, [this](const EncodedBlock& block) { store(block); }) {}

void Pyramid::Level::store(const EncodedBlock& block) {
  const auto append = [](PosixFile& file, std::span<const std::byte> bytes) {
    const Extent extent{file.size(), bytes.size()};
    file.append(bytes);
    return extent;
  };
  encoded[block.index] = append(encoded_file, block.bytes);
  reduced[block.index] = append(
      reduced_file, std::as_bytes(std::span(block.reduced.data, block.reduced.size().cells())));
}

Pyramid::Pyramid(const StagedFile& staged, const std::vector<Size>& sizes,
                 const BlockRules& rules) {
  for (const Size size : sizes) {
    BlockRules level = rules;
    level.blocks.raster = size;
    if (levels_.size() + 1 == sizes.size()) level.cells.reduction = Reduction::none;
    levels_.emplace_back(staged, level, levels_.size());
  }
}

// An overview's block from the four blocks under it. False if all four are void.
bool Pyramid::assemble(Level& finer, Index column, Index row, View<float> block,
                       std::vector<float>& quarter) {
  const Tiling& blocks = finer.rules.blocks;
  const Rect under =
      intersection({2 * column, 2 * row, 2, 2}, {0, 0, blocks.columns(), blocks.rows()});
  bool any = false;
  for (Index y = under.y; y < under.bottom(); ++y) {
    for (Index x = under.x; x < under.right(); ++x) {
      const Rect area = blocks.at(x, y);
      const View<float> to =
          block.part({x % 2 * blocks.piece.width / 2, y % 2 * blocks.piece.height / 2,
                      ceil_div(area.width, 2), ceil_div(area.height, 2)});
      const Extent extent = finer.reduced[y * blocks.columns() + x];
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
    const Tiling& blocks = level.rules.blocks;
    std::mutex writing;
    const auto make_worker = [&]() -> Worker {
      return [&, lane = std::shared_ptr(level.sink.open_lane()),
              cells = std::vector<float>(blocks.piece.cells()),
              quarter = std::vector<float>()](Index index, const Progress&) mutable {
        const Index column = index % blocks.columns();
        const Index row = index / blocks.columns();
        const Rect area = blocks.at(column, row);
        const View<float> block{cells.data(), area.width, area.height, blocks.piece.width};
        if (assemble(levels_[number - 1], column, row, block, quarter)) {
          lane->encode(area, block);
        } else {
          lane->encode_void(area);
        }
        const std::scoped_lock lock(writing);
        lane->write();
      };
    };
    for_each_item(blocks.count(), threads, make_worker, at_its_end(keep_going));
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
