#include "api/arrays/array_job.hpp"

#include "api/arrays/array_sink.hpp"
#include "api/arrays/array_source.hpp"
#include "api/device_policy.hpp"
#include "api/options/option.hpp"
#include "api/over.hpp"
#include "api/pass.hpp"
#include "api/report.hpp"
#include "api/totals.hpp"
#include "core/text.hpp"
#include "io/zones/open_zones.hpp"
#include "kernels/backends.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

// The lowest and highest addresses of a view's cells.
std::pair<std::intptr_t, std::intptr_t> addresses_of(const HeightView& view) {
  const auto first = reinterpret_cast<std::intptr_t>(view.data);
  const Index across = (view.width - 1) * view.column_stride * view.cell_bytes;
  const Index down = (view.height - 1) * view.row_stride * view.cell_bytes;
  return {first + std::min<Index>(across, 0) + std::min<Index>(down, 0),
          first + std::max<Index>(across, 0) + std::max<Index>(down, 0) + view.cell_bytes};
}

View<float> checked_results(const HeightView& heights, const ResultView& out, const Dem& dem,
                            bool is_part) {
  const Size size{heights.width, heights.height};
  if (size.width < 0 || size.height < 0) throw UsageError("An array's size cannot be negative.");
  if (!is_part && dem.place.size.cells() > 0 && size != dem.place.size) {
    throw UsageError(fmt::format("The array has {} x {} cells and its grid {} x {}.", size.width,
                                 size.height, dem.place.size.width, dem.place.size.height));
  }
  const HeightView results(out.data, size.width, size.height, out.row_stride);
  if (size.cells() > 0) {
    if (heights.data == nullptr || out.data == nullptr) throw UsageError("An array has no data.");
    const auto [begin, end] = addresses_of(heights);
    const auto [results_begin, results_end] = addresses_of(results);
    if ((begin < results_end && results_begin < end) || std::abs(results.row_stride) < size.width) {
      throw UsageError("The results would overlap the heights, or each other.");
    }
  }
  return {out.data, size.width, size.height, results.row_stride};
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

Report run_array_job(const Request& asked, const HeightView& heights, const ResultView& out,
                     const Grid& grid, const std::optional<Placement>& placement) {
  const Dem& dem = grid.state().dem;
  return timed(dem.name, [&] {
    Warnings warnings;
    for (const std::string& warning : grid.state().warnings) warnings.add(warning);
    const Request request = asked.settled(dem, warnings);
    const Options& options = request.options;
    const View<float> results = checked_results(heights, out, dem, placement.has_value());
    const Placement at = placement.value_or(Placement());
    const auto backend = this_machine().for_host_arrays(options.execution);
    const bool on_cpu = backend->used().kind == Device::cpu;
    ArraySource source(heights, {results.size(), placement ? 0 : dem.wrap_columns, at.halo},
                       on_cpu);
    ArraySink sink(results, on_cpu);

    Georeference place = dem.place;
    if (!placement) place.size = results.size();
    const OpenedZones zones = open_zones(options.questions, place, warnings, options.progress);
    const InputFiles no_files;
    Checker checker;
    const Job job{options,          dem,      *backend,
                  no_files,         warnings, options.check ? &checker : nullptr,
                  zones.zones.get()};

    std::vector<PassProduct> products;
    products.push_back(
        {.product = request.main().product,
         .array = &sink,
         .totals = request.has_questions() ? empty_totals(request.main(), request, dem) : nullptr});
    Pass pass(job, {source, whole(results.size()).moved(at.x, at.y), threads_of(options.execution)},
              std::move(products));
    pass.run(options.progress);

    Report report = report_of(
        request, dem, {pass.totals(), job.zones, job.checker, backend->used(), pass.threads()},
        warnings);
    report.input.clear();
    report.width = results.width;
    report.height = results.height;
    report.warnings = warnings.all();
    return report;
  });
}

void queue_array_job(const Request& request, const HeightView& heights, const ResultView& out,
                     const Grid& grid, const std::optional<Placement>& placement,
                     CUstream_st* stream) {
  const Dem& dem = grid.state().dem;
  const Plane plane{request.main().product,
                    checked_results(heights, out, dem, placement.has_value())};
  std::optional<AnyHeights> cells = as_kernel_heights(heights);
  if (!cells)
    throw UsageError("Heights on a GPU must be float or double, with a column stride of 1.");
  if (!placement && dem.wrap_columns > 0) {
    throw UsageError("A grid that wraps round the world needs its heights on the host.");
  }
  if (plane.out.size().cells() == 0) return;
  const Placement at = placement.value_or(Placement());
  std::visit([&](auto& all) { all.halo = at.halo; }, *cells);
  Warnings unheard;
  compute_on_device(
      {*cells, in_cells(request.options.stencil, dem, unheard), {&plane, 1}, dem.step},
      dem.metric_source->over({at.x, at.y, heights.width, heights.height}), stream);
}

Report derive(std::string_view product, const HeightView& heights, const ResultView& out,
              const Grid& grid, const ArrayOptions& options) {
  Options all;
  all.stencil = options.stencil;
  all.execution = options.execution;
  all.check = options.check;
  all.progress = options.progress;
  return run_array_job(array_request(product_named(product), all), heights, out, grid,
                       std::nullopt);
}

Report slope(const HeightView& heights, const ResultView& out, const Grid& grid,
             const ArrayOptions& options) {
  return derive("slope", heights, out, grid, options);
}

void derive_on_device(std::string_view product, const HeightView& heights, const ResultView& out,
                      const Grid& grid, CUstream_st* stream, const Stencil& stencil) {
  queue_array_job(array_request(product_named(product), {stencil}), heights, out, grid,
                  std::nullopt, stream);
}

void slope_on_device(const HeightView& heights, const ResultView& out, const Grid& grid,
                     CUstream_st* stream, const Stencil& stencil) {
  derive_on_device("slope", heights, out, grid, stream, stencil);
}

}  // namespace clino
