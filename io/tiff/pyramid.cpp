#include "io/tiff/pyramid.hpp"

#include <future>

#include "core/parallel.hpp"
#include "core/pipeline/offload.hpp"
#include "core/platform/pages.hpp"
#include "core/progress.hpp"
#include "io/tiff/reduction.hpp"

namespace clino {
namespace {

// Consecutive blocks of a level, read back from the scratch files into one buffer.
struct BlockRun {
  std::size_t first = 0;
  std::size_t end = 0;
  std::vector<std::byte> bytes;

  void read(const std::vector<BlockStore::Place>& places, std::size_t from) {
    constexpr std::size_t enough = std::size_t{4} << 20;
    first = end = from;
    for (std::size_t size = 0; end < places.size() && size < enough; size += places[end++].size) {
      bytes.resize(std::max(bytes.size(), size + places[end].size));
      BlockStore::get(places[end], std::span(bytes).subspan(size, places[end].size));
    }
  }
};

}  // namespace

Pyramid::Level::Level(BlockStore& store, const BlockRules& level_rules)
    : rules(level_rules),
      encoded(rules.blocks.count()),
      reduced(rules.blocks.count()),
      sink(rules, [this, &store](const EncodedBlock& block) {
        encoded[block.index] = store.put(block.bytes);
        reduced[block.index] = store.put(std::as_bytes(block.reduced));
      }) {}

Pyramid::Pyramid(BlockStore& store, const std::vector<Size>& sizes, const BlockRules& rules) {
  for (const Size size : sizes) {
    BlockRules level = rules;
    level.blocks.raster = size;
    if (levels_.size() + 1 == sizes.size()) level.cells.reduction = Reduction::none;
    levels_.emplace_back(store, level);
  }
}

// Assembles the overview's block at `area` from the downsampled parts of the finer level's blocks.
// Returns false if all of those blocks are void.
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
    const BlockStore::Place place = finer.reduced[row * blocks.columns() + column];
    if (place.size == 0 || intersection(part.area, area).empty()) return;
    scratch.resize(part.floats());
    BlockStore::get(place, std::as_writable_bytes(std::span(scratch)));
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

// The buffers and encoders with which one thread makes windows of an overview.
class Pyramid::OverviewMaker {
 public:
  OverviewMaker(Level& finer, Level& level, Size window, Backend* gpu)
      : finer_(finer),
        level_(level),

        stride_(window.width),
        memory_(window.cells() * Index{sizeof(float)}),
        on_cpu_(level.sink.open_writer()),
        on_gpu_(gpu != nullptr ? gpu->open_executor(memory_.bytes()) : nullptr) {}

  void make(const Rect& window) {
    const View<float> cells{reinterpret_cast<float*>(memory_.bytes().data()), window.width,
                            window.height, stride_};
    const Tiling& blocks = level_.rules.blocks;
    bool all = true;
    bool any = false;
    blocks.for_each_in(window, [&](Index column, Index row) {
      const Rect block = blocks.at(column, row);
      const bool stored =
          assemble(finer_, block, cells.part(block.moved(-window.x, -window.y)), scratch_);
      all = all && stored;
      any = any || stored;
    });
    if (any && on_gpu_ && stored_by_gpu(window, cells, !all)) return;
    any ? on_cpu_->encode(window, cells) : on_cpu_->encode_void(window);

    on_cpu_->write();
  }

 private:
  bool stored_by_gpu(const Rect& window, View<float> cells, bool sparse) try {
    Encoding encoding = level_.sink.encoding().value();
    encoding.window = window;
    encoding.rules.sparse = encoding.rules.sparse.value_or(sparse);
    const Plane plane{.out = cells};
    const Task task{.planes = {&plane, 1}};
    const Offload offload{.input = Offload::Input::finished_cells,
                          .outputs = {{.encoding = encoding, .returns_cells = false}}};
    const MetricField unused;
    auto& gpu = dynamic_cast<OffloadExecutor&>(*on_gpu_);
    gpu.start_with(task, unused, offload);
    gpu.wait();
    gpu.store_blocks();
    return true;
  } catch (const Declined&) {
    return false;
  }

  Level& finer_;
  Level& level_;

  Index stride_;
  Pages memory_;
  std::vector<float> scratch_;
  std::unique_ptr<WindowWriter> on_cpu_;
  std::unique_ptr<Executor> on_gpu_;
};

void Pyramid::make_overviews(int threads, Backend* gpu, const Progress& keep_going) {
  for (std::size_t number = 1; number < levels_.size(); ++number) {
    Level& level = levels_[number];
    const Tiling& blocks = level.rules.blocks;
    // A GPU needs many blocks at once, so small overviews are encoded on the CPU.
    constexpr Index gpu_side = 2048;
    const bool on_gpu =
        gpu != nullptr && blocks.raster.cells() >= gpu_side * gpu_side / 2 && level.sink.encoding();
    const Index side = on_gpu ? gpu_side : 1;
    const Tiling windows{blocks.raster,
                         {round_up(side, blocks.piece.width), round_up(side, blocks.piece.height)}};

    const auto make_worker = [&]() -> Worker {
      return [&, maker = std::make_shared<OverviewMaker>(levels_[number - 1], level, windows.piece,
                                                         on_gpu ? gpu : nullptr)](Index index,
                                                                                  const Progress&) {
        maker->make(windows.at(index % windows.columns(), index / windows.columns()));
      };
    };
    for_each_item(windows.count(), threads, make_worker, as_finishing_step(keep_going));
  }
}

void Pyramid::write_level(int number, Index band, TiffWriter& writer, int threads,
                          const Progress& keep_going) {
  const std::vector<BlockStore::Place>& places = levels_[number].encoded;
  Index all_bytes = 1;
  for (const BlockStore::Place& place : places) all_bytes += static_cast<Index>(place.size);
  writer.file().reserve(all_bytes);

  // Double buffering: the next run of blocks is read while the current run is written.
  BlockRun ready;
  BlockRun coming;
  ready.read(places, 0);
  while (ready.first < ready.end) {
    report(keep_going, 1);
    const bool beside = threads > 1 && ready.end < places.size();
    auto reading = std::async(beside ? std::launch::async : std::launch::deferred,
                              [&] { coming.read(places, ready.end); });
    for (std::size_t k = ready.first, at = 0; k < ready.end; at += places[k++].size)
      writer.write(band * std::ssize(places) + static_cast<Index>(k),
                   std::span(ready.bytes).subspan(at, places[k].size));
    reading.get();
    std::swap(ready, coming);
  }
}

}  // namespace clino
