#include "jobs/arrays/array_job.hpp"

#include <deque>
#include "core/text.hpp"
#include "io/session.hpp"
#include "jobs/arrays/array_sink.hpp"
#include "jobs/arrays/direct.hpp"
#include "jobs/arrays/labelled.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/options/option.hpp"
#include "jobs/pass.hpp"
#include "jobs/report.hpp"
#include "kernels/backends.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

// Opens the zones over an array of `size`. The size is passed because a grid need not have one.
OpenedZones zones_over(const Options& options, const Dem& dem, Size size, Warnings& warnings) {
  if (options.questions.zones.empty()) return {};
  ZoneGrid grid(dem);
  grid.place.size = size;
  grid.wanted = whole(size);
  return open_zones(options.questions, grid, warnings, options.progress);
}

OpenTerrain terrain_of(const Request& request, const Grid& grid, Warnings& warnings) {
  return {std::shared_ptr<const Dem>(std::make_shared<Grid>(grid), &grid.state().dem), request,
          warnings};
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
  return Grid(std::make_shared<const State>(std::move(state)));
}

Grid::Grid(const GridDescription& description) {
  validate({.stencil = {.north = description.north}, .input = description.overrides}, Scope::grid);
  Warnings warnings;
  Dem dem = dem_of_array(description, warnings);
  clip_array(dem, description.overrides, warnings);
  state_ = std::make_shared<State>(State{std::move(dem), warnings.all()});
}

ArrayJob::ArrayJob(const Request& request, const Grid& grid, Size size)
    : size_(size),
      terrain_(terrain_of(request, grid, warnings_)),
      job_(terrain_, zones_over(terrain_.options(), terrain_.dem(), size, warnings_), warnings_) {
  if (!request.options.questions.polygons.empty())
    throw UsageError("--polygons needs the DEM as a file, not an array.", "polygons",
                     ErrorCode::no_effect);
  job_.use(this_machine().for_host_arrays(request.options.execution));
  for (const std::string& warning : grid.state().warnings) warnings_.add(warning);
}

std::vector<Word> ArrayJob::run(const HeightView& heights, std::span<const ResultView> out,
                                const std::optional<Placement>& placement,
                                const Progress& progress) {
  const Size size = checked_size(heights, terrain_.dem(), placement.has_value());
  require_separate(out, size, &heights);
  if (heights.layers != 1 && out.empty())
    throw UsageError("Statistics are of one layer; take the layers one at a time.");
  const DeviceUsed device = job_.backend().used();
  if (size.cells() > 0 && can_compute_directly(terrain_, heights, placement.has_value())) {
    job_.note_run(device, compute_directly(terrain_, heights, out, placement.value_or(Placement()),
                                           warnings_, progress));
    return {};
  }
  const Access access = device.kind == Device::cpu ? Access::by_cpu : Access::by_copy;
  std::unique_ptr<Totals> totals;
  for (Index layer = 0; layer < heights.layers; ++layer) {
    std::vector<View<float>> results(out.size());
    std::ranges::transform(out, results.begin(),
                           [&](const ResultView& one) { return layer_of(one, size, layer); });
    std::unique_ptr<Totals> found =
        run_pass(access, layer_of(heights, layer), results, placement, [&](double done) {
          return !progress || progress((static_cast<double>(layer) + done) /
                                       static_cast<double>(heights.layers));
        });
    if (!totals) std::swap(totals, found);
    if (found) totals->add(*found);
  }
  return totals ? totals->to_words() : std::vector<Word>();
}

std::vector<Word> ArrayJob::count_on_device(const HeightView& heights,
                                            const std::optional<Placement>& placement,
                                            const Progress& progress) {
  const Options& options = terrain_.options();
  if (options.execution.device != Device::cuda || options.check)
    throw UsageError("The CPU cannot read an array that is on a GPU.");
  heights_on_device(heights, terrain_.dem(), placement.has_value());
  wait_for_default_stream(options.execution.gpu);
  return run_pass(Access::on_device, heights, {}, placement, progress)->to_words();
}

std::unique_ptr<Totals> ArrayJob::run_pass(Access access, const HeightView& heights,
                                           std::span<const View<float>> out,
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
      outputs.back().array = &sinks.emplace_back(out[sinks.size()], access == Access::by_cpu);
  }
  if (terrain_.request().has_totals()) outputs.front().totals = terrain_.new_totals();

  Pass pass(job_, terrain_, {source, whole(size).moved(at.x, at.y), threads_of(options.execution)},
            std::move(outputs));
  pass.run(progress);
  return pass.take_totals();
}

Report ArrayJob::finish(const std::vector<std::vector<Word>>& parts) {
  if (terrain_.request().has_totals()) {
    Totals& totals = job_.totals();
    for (const std::vector<Word>& words : parts) {
      if (!words.empty()) totals.add(words);
    }
  }
  job_.note_run(job_.backend().used(), 1);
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
                     const std::optional<Placement>& placement, const Progress& progress) {
  return timed(grid.state().dem.name, [&] {
    ArrayJob job(request, grid, checked_size(heights, grid.state().dem, placement.has_value()));
    return job.finish({job.run(heights, out, placement, progress)});
  });
}

void queue_array_job(const Request& request, const HeightView& heights,
                     std::span<const ResultView> out, const Grid& grid,
                     const std::optional<Placement>& placement, CUstream_st* stream) {
  Warnings already_given;
  queue_on_device(terrain_of(request, grid, already_given), heights, out, placement, stream);
}

Report derive(std::string_view product, const HeightView& heights, const ResultView& out,
              const Grid& grid, const ArrayOptions& options) {
  return run_array_job(array_request({std::string(product)}, all_of(options)), heights, {&out, 1},
                       grid, std::nullopt, options.progress);
}

Report stats(const HeightView& heights, const Grid& grid, const ArrayOptions& options) {
  return run_array_job(stats_request(all_of(options)), heights, {}, grid, std::nullopt,
                       options.progress);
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
