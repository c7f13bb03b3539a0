#include "jobs/arrays/array_job.hpp"

#include <deque>
#include "core/text.hpp"
#include "io/session.hpp"
#include "jobs/arrays/array_sink.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/options/option.hpp"
#include "jobs/options/over.hpp"
#include "jobs/options/where.hpp"
#include "jobs/pass.hpp"
#include "jobs/report.hpp"
#include "kernels/backends.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

// Returns the half-open range of addresses that a view's cells span.
std::pair<std::intptr_t, std::intptr_t> addresses_of(const HeightView& view) {
  const auto first = reinterpret_cast<std::intptr_t>(view.data);
  const Index across = (view.width - 1) * view.column_stride * view.cell_bytes;
  const Index down = (view.height - 1) * view.row_stride * view.cell_bytes;
  return {first + std::min<Index>(across, 0) + std::min<Index>(down, 0),
          first + std::max<Index>(across, 0) + std::max<Index>(down, 0) + view.cell_bytes};
}

Size checked_size(const HeightView& heights, const Dem& dem, bool is_part) {
  const Size size{heights.width, heights.height};
  if (size.width < 0 || size.height < 0) throw UsageError("An array's size cannot be negative.");
  if (!is_part && dem.place.size.cells() > 0 && size != dem.place.size) {
    throw UsageError(fmt::format("The array has {} x {} cells and its grid {} x {}.", size.width,
                                 size.height, dem.place.size.width, dem.place.size.height));
  }
  if (size.cells() > 0 && heights.data == nullptr) throw UsageError("An array has no data.");
  return size;
}

View<float> checked_results(const HeightView& heights, const ResultView& out) {
  const Size size{heights.width, heights.height};
  const HeightView results(out.data, size.width, size.height, out.row_stride);
  if (size.cells() > 0) {
    if (out.data == nullptr) throw UsageError("An array has no data.");
    const auto [begin, end] = addresses_of(heights);
    const auto [results_begin, results_end] = addresses_of(results);
    if ((begin < results_end && results_begin < end) || std::abs(results.row_stride) < size.width) {
      throw UsageError("The results would overlap the heights, or each other.");
    }
  }
  return {out.data, size.width, size.height, results.row_stride};
}

// Returns the heights for a GPU kernel. Throws UsageError unless it can read them in place.
AnyHeights heights_on_device(const HeightView& heights, const Dem& dem, bool is_part) {
  const std::optional<AnyHeights> cells = as_kernel_heights(heights);
  if (!cells)
    throw UsageError(
        "Heights on a GPU must be float or double, with a column stride of 1 and no mask.");
  if (!is_part && dem.wrap_columns > 0) {
    throw UsageError("A grid that wraps round the world needs its heights on the host.");
  }
  return *cells;
}

// Opens the zones over an array of `size`. The size is passed because a grid need not have one.
OpenedZones zones_over(const Options& options, const Dem& dem, Size size, Warnings& warnings) {
  if (options.questions.zones.empty()) return {};
  ZoneGrid grid(dem);
  grid.place.size = size;
  grid.wanted = whole(size);
  return open_zones(options.questions, grid, warnings, options.progress);
}

// --trust-heights may be given for one call, as well as when the grid is made.
HeightRules height_rules_of(const Dem& dem, const Options& options) {
  HeightRules rules = dem.height_rules;
  if (options.input.trust_heights) rules.mode = HeightRules::Mode::trust;
  return rules;
}

bool has_totals(const Request& request) {
  return request.has_questions() || request.with_distribution;
}

Options all_of(const ArrayOptions& options) {
  return {.stencil = options.stencil,
          .execution = options.execution,
          .questions = options.questions,
          .check = options.check,
          .progress = options.progress};
}

}  // namespace

Grid::Grid(double cell_width, double cell_height)
    : Grid(GridDescription{.overrides = {.cell_size = CellSize{cell_width, cell_height}}}) {}

Grid Grid::of(State&& state) {
  Grid grid(1);
  grid.state_ = std::make_shared<State>(std::move(state));
  return grid;
}

Grid::Grid(const GridDescription& description) {
  validate({.stencil = {.north = description.north}, .input = description.overrides}, Scope::grid);
  Warnings warnings;
  Dem dem = dem_of_array(description, warnings);
  state_ = std::make_shared<State>(State{std::move(dem), warnings.all()});
}

ArrayJob::ArrayJob(const Request& request, const Grid& grid, Size size)
    : size_(size),
      terrain_(std::shared_ptr<const Dem>(std::make_shared<Grid>(grid), &grid.state().dem), request,
               warnings_),
      job_(terrain_, zones_over(terrain_.options(), terrain_.dem(), size, warnings_), warnings_) {
  job_.use(this_machine().for_host_arrays(request.options.execution));
  for (const std::string& warning : grid.state().warnings) warnings_.add(warning);
}

std::vector<Word> ArrayJob::run(const HeightView& heights, std::span<const ResultView> out,
                                const std::optional<Placement>& placement,
                                const Progress& progress) {
  const bool on_cpu = job_.backend().used().kind == Device::cpu;
  return run_pass(on_cpu ? Access::by_cpu : Access::by_copy, heights, out, placement, progress);
}

std::vector<Word> ArrayJob::count_on_device(const HeightView& heights,
                                            const std::optional<Placement>& placement,
                                            const Progress& progress) {
  const Options& options = terrain_.options();
  if (options.execution.device != Device::cuda || options.check)
    throw UsageError("The CPU cannot read an array that is on a GPU.");
  heights_on_device(heights, terrain_.dem(), placement.has_value());
  wait_for_default_stream(options.execution.gpu);
  return run_pass(Access::on_device, heights, {}, placement, progress);
}

std::vector<Word> ArrayJob::run_pass(Access access, const HeightView& heights,
                                     std::span<const ResultView> out,
                                     const std::optional<Placement>& placement,
                                     const Progress& progress) {
  const Dem& dem = terrain_.dem();
  const Options& options = terrain_.options();
  const Size size = checked_size(heights, dem, placement.has_value());
  const Placement at = placement.value_or(Placement());
  const auto source = std::make_shared<ArraySource>(
      heights, Extent{size, placement ? 0 : dem.wrap_columns, at.halo}, access,
      height_rules_of(dem, options), warnings_);
  std::deque<ArraySink> sinks;
  std::vector<Output> outputs;
  for (const ProductRequest& one : terrain_.request().products) {
    outputs.push_back({one.product});
    if (!out.empty())
      outputs.back().array = &sinks.emplace_back(checked_results(heights, out[sinks.size()]),
                                                 access == Access::by_cpu);
  }
  if (has_totals(terrain_.request())) outputs.front().totals = terrain_.new_totals();

  Pass pass(job_, terrain_, {source, whole(size).moved(at.x, at.y), threads_of(options.execution)},
            std::move(outputs));
  pass.run(progress);
  return pass.totals() != nullptr ? pass.totals()->to_words() : std::vector<Word>();
}

Report ArrayJob::finish(const std::vector<std::vector<Word>>& parts) {
  if (has_totals(terrain_.request())) {
    Totals& totals = job_.totals();
    for (const std::vector<Word>& words : parts) totals.add(words);
  }
  job_.note_run(job_.backend().used(), 0);
  Report report = job_.report();
  report.input.clear();
  report.width = size_.width;
  report.height = size_.height;
  // The report file is staged only here, because only the job that collects all the parts writes
  // it.
  if (!terrain_.options().questions.report.empty()) {
    JobSession(terrain_.options()).run([&] {
      job_.stage_summaries();
      job_.publish(report);
    });
  }
  return report;
}

Report run_array_job(const Request& request, const HeightView& heights,
                     std::span<const ResultView> out, const Grid& grid,
                     const std::optional<Placement>& placement) {
  return timed(grid.state().dem.name, [&] {
    ArrayJob job(request, grid, checked_size(heights, grid.state().dem, placement.has_value()));
    return job.finish({job.run(heights, out, placement, request.options.progress)});
  });
}

void queue_array_job(const Request& request, const HeightView& heights,
                     std::span<const ResultView> out, const Grid& grid,
                     const std::optional<Placement>& placement, CUstream_st* stream) {
  const Dem& dem = grid.state().dem;
  const Size size = checked_size(heights, dem, placement.has_value());
  std::vector<Plane> planes;
  for (const Product* product : request.planes()) {
    const std::size_t k = planes.size();
    planes.push_back({product, k < out.size() ? checked_results(heights, out[k])
                                              : dense_view<float>(nullptr, size)});
  }
  AnyHeights cells = heights_on_device(heights, dem, placement.has_value());
  if (size.cells() == 0) return;
  const Placement at = placement.value_or(Placement());
  std::visit([&](auto& all) { all.halo = at.halo; }, cells);
  treat_fills_as_voids(cells, height_rules_of(dem, request.options));
  Warnings suppressed;
  const std::vector<Condition> conditions =
      conditions_on(request.planes(), request.options.questions);
  TallyRules classes;
  set_breaks(classes, request.main().breaks);
  compute_on_device({.heights = cells,
                     .stencil = with_over_in_cells(request.options.stencil, dem, suppressed),
                     .planes = planes,
                     .step = dem.step,
                     .conditions = conditions},
                    metric_over({at.x, at.y, heights.width, heights.height}, *dem.metric_source,
                                true_north_for(request.planes(), dem)),
                    classes, stream);
}

Report derive(std::string_view product, const HeightView& heights, const ResultView& out,
              const Grid& grid, const ArrayOptions& options) {
  return run_array_job(array_request({std::string(product)}, all_of(options)), heights, {&out, 1},
                       grid, std::nullopt);
}

Report stats(const HeightView& heights, const Grid& grid, const ArrayOptions& options) {
  return run_array_job(stats_request(all_of(options)), heights, {}, grid, std::nullopt);
}

Report slope(const HeightView& heights, const ResultView& out, const Grid& grid,
             const ArrayOptions& options) {
  return derive("slope", heights, out, grid, options);
}

void derive_on_device(std::string_view product, const HeightView& heights, const ResultView& out,
                      const Grid& grid, CUstream_st* stream, const Stencil& stencil) {
  queue_array_job(array_request({std::string(product)}, {stencil}), heights, {&out, 1}, grid,
                  std::nullopt, stream);
}

void slope_on_device(const HeightView& heights, const ResultView& out, const Grid& grid,
                     CUstream_st* stream, const Stencil& stencil) {
  derive_on_device("slope", heights, out, grid, stream, stencil);
}

}  // namespace clino
