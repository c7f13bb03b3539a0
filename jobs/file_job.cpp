#include "jobs/file_job.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "io/forgotten_output.hpp"
#include "io/open_dem.hpp"
#include "io/session.hpp"
#include "io/tiles/listing.hpp"
#include "jobs/open_input.hpp"
#include "jobs/report.hpp"
#include "jobs/tiles/folder_job.hpp"

namespace clino {
namespace {

// Runs a job that has a single raster. `open` opens the input.
Report run_in_one_pass(const Input& input, const std::function<Dem()>& open, const Request& asked,
                       const DevicePolicy& devices, Warnings& warnings) {
  const ExecutionOptions& execution = asked.options.execution;
  // The backend is requested first, so that CUDA starts while the files are being opened.
  std::unique_ptr<Backend> backend = devices.for_files(execution, std::nullopt, warnings);

  const OpenTerrain terrain(open(), asked, warnings);
  const Dem& dem = terrain.dem();
  const Request& request = terrain.request();
  const Options& options = terrain.options();
  OpenedZones zones = open_zones(options.questions, dem, warnings, options.progress);
  zones.zones = zones_for_area(std::move(zones.zones), dem);
  Job job(terrain, std::move(zones), warnings);
  if (options.output.overwrite && !job.commit().inputs().contains(request.main().path))
    refuse_forgotten_output(input, dem, request.main().path);
  job.stage_summaries();

  const Region region = terrain.region(job.cells_to_compute());
  if (!backend) {
    const SourceLayout layout = region.source->layout();
    const auto stored =
        static_cast<Index>(static_cast<double>(layout.size.cells()) * layout.stored_fraction);
    backend = devices.for_files(execution, request.workload(stored, layout, 1), warnings);
  }
  job.use(std::move(backend));
  job.compute(region, terrain.outputs(request.products, place_of(dem, region.cells)),
              options.progress);
  Report report = job.report();
  job.publish(report);
  return report;
}

Report run_tile_by_tile(std::vector<TileSet> sets, const Request& request,
                        const DevicePolicy& devices, Warnings& warnings) {
  FolderJob job(std::move(sets), request, warnings);
  job.run(devices);
  return job.finish();
}

Report run_any(const Input& input, const Request& request, const DevicePolicy& devices) {
  Warnings warnings;
  if (writes_a_folder(input, request))
    return run_tile_by_tile(survey_for_folders(input, request, warnings), request, devices,
                            warnings);
  if (request.options.output.resume) {
    throw UsageError("--resume is for a folder of outputs; end the output's name with a slash.",
                     "resume");
  }
  const OpenOptions how = request.open_options(warnings);
  if (!is_tile_set(input))
    return run_in_one_pass(input, [&] { return open_dem(input, how); }, request, devices, warnings);

  std::vector<TileSet> sets = survey_tiles(input, how);
  if (sets.size() == 1)
    return run_in_one_pass(
        input, [&] { return open_mosaic(std::move(sets.front()), how); }, request, devices,
        warnings);
  if (!request.main().path.empty()) {
    if (std::optional<Dem> dem = open_sole_grid(sets, request, warnings))
      return run_in_one_pass(input, [&] { return std::move(*dem); }, request, devices, warnings);
    refuse_several_grids(sets, request.is_stack()
                                   ? "make a stack of each grid"
                                   : "name a folder as the output, ending with a slash");
  }
  if (!sets.front().unopened.empty()) throw InputError(sets.front().unopened.front());
  return run_tile_by_tile(std::move(sets), request, devices, warnings);
}

}  // namespace

Report run_on_input(const Input& input, const Options& options,
                    const std::function<Report(const Input&)>& job) {
  return JobSession(options).report_of([&] {
    return timed(name_of(input), [&] {
      const OpenedInput opened(input, options.progress);
      Report report;
      opened.run([&] { report = job(opened.get()); });
      opened.rename_in(report);
      return report;
    });
  });
}

Report run_file_job(const Input& input, const Request& request, const DevicePolicy& devices) {
  return run_on_input(input, request.options,
                      [&](const Input& opened) { return run_any(opened, request, devices); });
}

}  // namespace clino
