#include "api/job.hpp"

#include <chrono>

#include "api/tiles/folder_job.hpp"
#include "clino/errors.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

Report run(const Input& input, const Request& request, const Machine& machine) {
  const Options& options = request.options;
  const ExecutionOptions& execution = options.execution;
  Warnings warnings;
  std::unique_ptr<Backend> backend;
  // First, so that CUDA starts while the files open.
  if (execution.device == Device::cuda) backend = machine.start(execution, 0, warnings);

  InputFiles inputs;
  Part part(request.wanted, warnings);
  const Dem dem = open_dem(input, request.opening(warnings));
  inputs.add(dem.files);
  Answers answers(request, dem, inputs, warnings);
  if (!backend) backend = machine.start(execution, dem.place.size.cells(), warnings);

  Report report{.input = dem.name};
  report.threads = part.compute(
      {request, dem, answers, *backend, inputs, warnings},
      {*dem.source, whole(dem.place.size), dem.place, threads_of(execution), execution.memory},
      options.progress);
  answers.totals().add(part.ledger());
  answers.fill(report);
  if (answers.check_passed()) {
    std::vector<Staging*> ready;
    part.finish(ready, options.progress);
    answers.finish(report, ready);
    clino::report(options.progress, 1);  // the last chance to keep the old files
    Staging::publish(ready);
  }
  const DeviceUsed device = backend->used();
  report.device = device.kind;
  report.device_name = device.name;
  report.warnings = warnings.all();
  return report;
}

}  // namespace

Report timed(const std::string& input, const std::function<Report()>& job) {
  const auto start = std::chrono::steady_clock::now();
  try {
    Report report = job();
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

Report run_job(const Input& input, const Request& request, const Machine& machine) {
  return timed(name_of(input), [&] {
    if (writes_a_folder(input, request)) {
      FolderJob job(input, request);
      job.run(machine);
      return job.finish();
    }
    if (request.options.output.resume) {
      throw UsageError("--resume is for a folder of outputs; end the output's name with a slash.");
    }
    return run(input, request, machine);
  });
}

}  // namespace clino
