#include "api/arrays.hpp"

#include "api/array_reader.hpp"
#include "api/describe.hpp"
#include "api/job.hpp"
#include "core/checker.hpp"
#include "core/pages.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "kernels/backends.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

// The lowest and highest addresses of a view's cells.
std::pair<std::intptr_t, std::intptr_t> reach_of(const HeightView& view) {
  const auto first = reinterpret_cast<std::intptr_t>(view.data);
  const Index across = (view.width - 1) * view.column_stride * view.cell_bytes;
  const Index down = (view.height - 1) * view.row_stride * view.cell_bytes;
  return {first + std::min<Index>(across, 0) + std::min<Index>(down, 0),
          first + std::max<Index>(across, 0) + std::max<Index>(down, 0) + view.cell_bytes};
}

View<float> checked_results(const HeightView& heights, const ResultView& out, const Dem& dem,
                            bool is_block) {
  const Size size{heights.width, heights.height};
  if (size.width < 0 || size.height < 0) throw UsageError("An array's size cannot be negative.");
  if (!is_block && dem.place.size.cells() > 0 && size != dem.place.size) {
    throw UsageError(concat("The array has ", size.width, " x ", size.height,
                            " cells and its grid ", dem.place.size.width, " x ",
                            dem.place.size.height, "."));
  }
  const HeightView results(out.data, size.width, size.height, out.row_stride);
  if (size.cells() > 0) {
    if (heights.data == nullptr || out.data == nullptr) throw UsageError("An array has no data.");
    const auto [begin, end] = reach_of(heights);
    const auto [results_begin, results_end] = reach_of(results);
    if ((begin < results_end && results_begin < end) || std::abs(results.row_stride) < size.width) {
      throw UsageError("The results would overlap the heights, or each other.");
    }
  }
  return {out.data, size.width, size.height, results.row_stride};
}

// One call on host memory, window by window.
class HostJob {
 public:
  HostJob(const Product& product, const HeightView& heights, View<float> out, const Dem& dem,
          const std::optional<Block>& block, const ArrayOptions& options, Backend& backend)
      : product_(product),
        reader_(heights),
        out_(out),
        dem_(dem),
        block_(block.value_or(Block())),
        period_(block ? 0 : dem.wrap_columns),
        options_(options),
        backend_(backend) {
    reader_.find_base();
    // A GPU needs pinned memory, which the caller's is not.
    if (options.execution.device != Device::cuda && period_ == 0) in_place_ = reader_.in_place();
    // Whole rows where they are short enough, so that no two threads fault in the same pages.
    const Index width = std::clamp<Index>(out.width, 1, in_place_ ? 1 << 16 : 1 << 12);
    windows_ = {out.size(), {width, ceil_div(in_place_ ? 1 << 20 : 1 << 18, width)}};
    windows_.piece.height = std::clamp<Index>(out.height, 1, windows_.piece.height);
  }

  // Returns the number of threads that it used.
  int run() {
    const int threads = threads_of(options_.execution);
    for_each_item(
        windows_.count(), threads,
        [this]() -> Worker {
          return [this, bench = std::make_shared<Bench>(*this)](Index item, const Progress&) {
            compute(*bench, windows_.at(item % windows_.columns(), item / windows_.columns()));
          };
        },
        options_.progress);
    return static_cast<int>(std::min<Index>(threads, windows_.count()));
  }

  Checker checker;

 private:
  static constexpr Index margin = 16;  // keeps rows on cache lines

  // One thread's lane, with room for a window's heights and then its results.
  struct Bench {
    explicit Bench(const HostJob& job)
        : stride(round_up(job.windows_.piece.width, margin) + 2 * margin),
          height_bytes(stride * (job.windows_.piece.height + 2) * (job.reader_.wide() ? 8 : 4)),
          memory(job.in_place_ ? 1 : height_bytes + stride * job.windows_.piece.height * 4),
          lane(job.backend_.open_lane(memory.bytes())) {}

    Index stride;
    Index height_bytes;
    Pages memory;
    MetricField metric;
    std::unique_ptr<BackendLane> lane;  // last, so that it waits before the rest is freed
  };

  [[nodiscard]] AnyHeights gather(const Bench& bench, const Rect& area, Halo halo) const {
    if (reader_.wide()) return gather_as<double>(bench, area, halo);
    return gather_as<float>(bench, area, halo);
  }

  template <class Height>
  [[nodiscard]] Heights<Height> gather_as(const Bench& bench, const Rect& area, Halo halo) const {
    const View<Height> cells{
        reinterpret_cast<Height*>(bench.memory.bytes().data()) + bench.stride + margin, area.width,
        area.height, bench.stride};
    const auto read = [&](Index x, Index width, Index to_x) {
      const Rect from{x, area.y - (halo.top ? 1 : 0), width,
                      area.height + (halo.top ? 1 : 0) + (halo.bottom ? 1 : 0)};
      reader_.read(from, cells.part(from.moved(to_x - x - area.x, -area.y)));
    };
    const Index left = area.x - (halo.left ? 1 : 0);
    read(left, area.right() + (halo.right ? 1 : 0) - left, left);
    if (period_ > 0 && !halo.left) read(period_ - 1, 1, -1);
    if (period_ > 0 && !halo.right) read(out_.width - period_, 1, out_.width);
    if (period_ > 0) halo.left = halo.right = true;
    return {cells.read_only(), halo};
  }

  void compute(Bench& bench, const Rect& area) {
    const Halo halo{area.x > 0 || block_.halo.left, area.right() < out_.width || block_.halo.right,
                    area.y > 0 || block_.halo.top,
                    area.bottom() < out_.height || block_.halo.bottom};
    Plane plane{&product_, out_.part(area)};
    Task task{.stencil = options_.stencil, .planes = {&plane, 1}, .step = dem_.step};
    if (in_place_) {
      task.heights = *in_place_;
      std::visit([&](auto& all) { all = {all.cells.part(area), halo, all.nodata}; }, task.heights);
    } else {
      task.heights = gather(bench, area, halo);
      plane.out.data = reinterpret_cast<float*>(&bench.memory.bytes()[bench.height_bytes]);
      plane.out.stride = bench.stride;
    }
    const Rect in_grid = area.moved(block_.x, block_.y);
    bench.metric = dem_.geometry->over(in_grid);
    bench.lane->start(task, bench.metric);
    bench.lane->wait();
    if (options_.check) checker.compare(in_grid, task, bench.metric.view());
    if (!in_place_) copy_cells(plane.out, out_.part(area));
  }

  const Product& product_;
  ArrayReader reader_;
  View<float> out_;
  const Dem& dem_;
  Block block_;
  Index period_;
  const ArrayOptions& options_;
  Backend& backend_;
  std::optional<AnyHeights> in_place_;
  Tiling windows_;
};

}  // namespace

Grid::Grid(double cell_width, double cell_height)
    : Grid(GridDescription{.overrides = {.cell_size = CellSize{cell_width, cell_height}}}) {}

Grid::Grid(const GridDescription& description) {
  validate({.north = description.north}, description.overrides, {});
  const InputOptions& given = description.overrides;
  if (given.band || given.rgb || given.nodata) {
    throw UsageError("--band, --rgb and --src-nodata say nothing of a grid.");
  }
  Warnings warnings;
  Dem dem = dem_of_array(description, warnings);
  state_ = std::make_shared<State>(State{std::move(dem), warnings.all()});
}

Report derive_block(std::string_view product, const HeightView& heights, const ResultView& out,
                    const Grid& grid, const std::optional<Block>& block,
                    const ArrayOptions& options) {
  const Dem& dem = grid.state().dem;
  return timed(dem.name, [&] {
    validate(options.stencil, {}, options.execution);
    const Product& made = product_named(product);
    const View<float> results = checked_results(heights, out, dem, block.has_value());
    const auto backend = options.execution.device == Device::cuda
                             ? make_cuda_backend(options.execution.gpu)
                             : make_cpu_backend();
    HostJob job(made, heights, results, dem, block, options, *backend);
    Report report{.product = std::string(product),
                  .width = heights.width,
                  .height = heights.height,
                  .device = backend->used().kind,
                  .device_name = backend->used().name,
                  .threads = job.run(),
                  .distance = dem.distance,
                  .height_unit = dem.height_unit,
                  .unit = unit_of(made, options.stencil, dem),
                  .warnings = grid.state().warnings};
    if (options.check) report.check = job.checker.result();
    return report;
  });
}

void derive_block_on_device(std::string_view product, const HeightView& heights,
                            const ResultView& out, const Grid& grid,
                            const std::optional<Block>& block, CUstream_st* stream,
                            const Stencil& stencil) {
  const Dem& dem = grid.state().dem;
  validate(stencil, {}, {});
  const Plane plane{&product_named(product), checked_results(heights, out, dem, block.has_value())};
  std::optional<AnyHeights> cells = ArrayReader(heights).in_place();
  if (!cells)
    throw UsageError("Heights on a GPU must be float or double, with a column stride of 1.");
  if (!block && dem.wrap_columns > 0) {
    throw UsageError("A grid that wraps round the world needs its heights on the host.");
  }
  if (plane.out.size().cells() == 0) return;
  const Block place = block.value_or(Block());
  std::visit([&](auto& all) { all.halo = place.halo; }, *cells);
  compute_on_device({*cells, stencil, {&plane, 1}, dem.step},
                    dem.geometry->over({place.x, place.y, heights.width, heights.height}), stream);
}

Report derive(std::string_view product, const HeightView& heights, const ResultView& out,
              const Grid& grid, const ArrayOptions& options) {
  return derive_block(product, heights, out, grid, std::nullopt, options);
}

Report slope(const HeightView& heights, const ResultView& out, const Grid& grid,
             const ArrayOptions& options) {
  return derive("slope", heights, out, grid, options);
}

void derive_on_device(std::string_view product, const HeightView& heights, const ResultView& out,
                      const Grid& grid, CUstream_st* stream, const Stencil& stencil) {
  derive_block_on_device(product, heights, out, grid, std::nullopt, stream, stencil);
}

void slope_on_device(const HeightView& heights, const ResultView& out, const Grid& grid,
                     CUstream_st* stream, const Stencil& stencil) {
  derive_on_device("slope", heights, out, grid, stream, stencil);
}

}  // namespace clino
