#include "api/slope_job.hpp"

#include <chrono>

#include "api/validate.hpp"
#include "clino/clino.hpp"
#include "clino/names.hpp"
#include "core/cores.hpp"
#include "core/pipeline.hpp"
#include "core/standby_backend.hpp"
#include "core/text.hpp"
#include "io/input/dem.hpp"
#include "io/output/output.hpp"
#include "kernels/backends.hpp"

namespace clino {
namespace {

Description describe(const Dem& dem, const Options& options) {
  const Stencil& stencil = options.stencil;
  Description description{dem.place, "slope", std::string(name_of(stencil.units)), {}};
  const auto record = [&](const char* key, const auto&... value) {
    description.metadata[concat("CLINO_", key)] = concat(value...);
  };
  record("VERSION", version());
  record("PRODUCT", "slope");
  record("UNITS", name_of(stencil.units));
  record("METHOD", name_of(stencil.method));
  record("EDGES", name_of(stencil.edges));
  record("VOIDS", name_of(stencil.voids));
  record("DISTANCE", name_of(dem.distance));
  record("Z_UNIT", dem.height_unit);
  const InputOptions& input = options.input;
  if (input.z_factor) record("Z_FACTOR", *input.z_factor);
  if (input.band) record("BAND", *input.band);
  if (input.nodata) record("SRC_NODATA", *input.nodata);
  if (input.cell_size) record("CELL_SIZE", input.cell_size->x, ",", input.cell_size->y);
  if (input.rgb) record("RGB", name_of(*input.rgb));
  if (options.output.precision) record("PRECISION", *options.output.precision);
  return description;
}

std::unique_ptr<Backend> automatic_backend(const Machine& machine, int gpu, Size raster,
                                           int threads, Warnings& warnings) {
  if (!machine.gpu_pays(raster, threads)) return machine.cpu();
  return std::make_unique<StandbyBackend>(
      [&machine, gpu] { return machine.has_gpu() ? machine.cuda(gpu) : nullptr; }, machine.cpu(),
      warnings);
}

Report run(const std::string& input, const std::string& output_path, const Options& options,
           const Machine& machine) {
  validate(options);
  const ExecutionOptions& execution = options.execution;
  Warnings warnings;
  std::unique_ptr<Backend> backend;
  if (execution.device == Device::cuda) {  // first, so that it starts while the files open
    backend = std::make_unique<StandbyBackend>([&] { return machine.cuda(execution.gpu); }, nullptr,
                                               warnings);
  }

  Output output(output_path, options.output, warnings);
  const Dem dem = open_dem(input, options.input, warnings, options.progress);
  const Size size = dem.place.size;
  output.claim(dem.files, size, dem.stored_fraction);

  PlanRequest request{.source = dem.source->layout(),
                      .threads = execution.threads ? *execution.threads : usable_cores(),
                      .memory = execution.memory};
  output.shape(request);
  const Plan plan = make_plan(request);
  if (execution.memory && plan.resident_bytes > *execution.memory) {
    warnings.add(concat(input, " cannot be done in less than about ",
                        readable_bytes(plan.resident_bytes), ", which is over --memory."));
  }
  if (execution.device == Device::cpu) backend = machine.cpu();
  if (!backend) backend = automatic_backend(machine, execution.gpu, size, plan.threads, warnings);

  Checker checker;
  run_pipeline({plan, *dem.source, *dem.geometry, options.stencil, *backend,
                output.open(describe(dem, options), plan), options.check ? &checker : nullptr},
               options.progress);

  const DeviceUsed device = backend->used();
  Report report{.width = size.width,
                .height = size.height,
                .device = device.kind,
                .device_name = device.name,
                .threads = plan.threads,
                .distance = dem.distance,
                .height_unit = dem.height_unit};
  if (options.check) report.check = checker.result();
  if (checker.result().passed()) output.commit(options.progress);
  report.warnings = warnings.all();
  return report;
}

}  // namespace

Machine this_machine() {
  return {make_cpu_backend, make_cuda_backend, [] { return !find_gpus().found.empty(); }, gpu_pays};
}

Report run_slope_job(const std::string& input, const std::string& output, const Options& options,
                     const Machine& machine) {
  const auto start = std::chrono::steady_clock::now();
  try {
    Report report = run(input, output, options, machine);
    report.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return report;
  } catch (const std::bad_alloc&) {
    throw Error(concat(
        "There is not enough memory for ", input,
        "; try fewer --threads, or convert it to a tiled GeoTIFF if it has very large blocks."));
  } catch (const std::system_error& error) {
    throw Error(concat("The system refused a resource for ", input, " (", error.what(),
                       "); try fewer --threads."));
  }
}

}  // namespace clino
