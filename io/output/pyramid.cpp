#include "io/output/pyramid.hpp"

#include <mutex>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "io/output/reduction.hpp"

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
    const ByteRange range{file.size(), bytes.size()};
    file.append(bytes);
    return range;
  };
  encoded[block.index] = append(encoded_file, block.bytes);
  reduced[block.index] = append(reduced_file, std::as_bytes(block.reduced));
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

// An overview's block from the parts that the finer blocks gave. False if all of those are void.
bool Pyramid::assemble(Level& finer, const Rect& area, View<float> cells,
                       std::vector<float>& scratch) {
  const Tiling& blocks = finer.rules.blocks;
  const CellFormat& format = finer.rules.cells;
  const bool weighted = reduced_part({}, blocks.raster, format.reduction).weighted;
  std::vector<float> weights(weighted ? area.cells() : 0);
  fill_cells(cells, format.nodata);
  bool any = false;
  const Rect under{2 * area.x - 1, 2 * area.y - 1, 2 * area.width + 1, 2 * area.height + 1};
  blocks.for_each_in(intersection(under, whole(blocks.raster)), [&](Index column, Index row) {
    const Reduced part = reduced_part(blocks.at(column, row), blocks.raster, format.reduction);
    const ByteRange range = finer.reduced[row * blocks.columns() + column];
    if (range.size == 0 || intersection(part.area, area).empty()) return;
    scratch.resize(part.floats());
    finer.reduced_file.read_exactly(range.offset, std::as_writable_bytes(std::span(scratch)));
    if (weighted) {
      blend_in(part, scratch.data(), format.reduction, area, cells,
               dense_view(weights.data(), area.size()));
    } else {
      copy_overlap(dense_view(scratch.data(), part.area.size()), part.area, cells, area);
    }
    any = true;
  });
  for (Index y = 0; weighted && y < area.height; ++y) {
    std::transform(
        cells.row(y), cells.row(y) + area.width, &weights[y * area.width], cells.row(y),
        [nodata = format.nodata](float mean, float weight) { return weight > 0 ? mean : nodata; });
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
              scratch = std::vector<float>()](Index index, const Progress&) mutable {
        const Index column = index % blocks.columns();
        const Index row = index / blocks.columns();
        const Rect area = blocks.at(column, row);
        const View<float> block{cells.data(), area.width, area.height, blocks.piece.width};
        if (assemble(levels_[number - 1], area, block, scratch)) {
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
