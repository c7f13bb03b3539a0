#include "api/file_job.hpp"

#include "api/report.hpp"
#include "api/tiles/folder_job.hpp"
#include "clino/errors.hpp"
#include "core/progress.hpp"
#include "io/forgotten_output.hpp"
#include "io/open_dem.hpp"

namespace clino {
namespace {

Report run_in_one_pass(const Input& input, const Request& asked, const DevicePolicy& devices) {
  const ExecutionOptions& execution = asked.options.execution;
  Warnings warnings;
  // First, so that CUDA starts while the files open.
  std::unique_ptr<Backend> backend = devices.for_files(execution, std::nullopt, warnings);

  const Dem dem = open_dem(input, asked.open_options(warnings));
  const Request request = asked.settled(dem, warnings);
  const Options& options = request.options;
  const OpenedZones zones = open_zones(options.questions, dem.place, warnings, options.progress);
  const InputFiles inputs({dem.files, zones.files});
  if (options.output.overwrite && !inputs.contains(request.main().path))
    refuse_forgotten_output(input, dem, request.main().path);
  SummaryFiles summaries(request, dem, inputs);
  if (!backend) {
    const SourceLayout layout = dem.source->layout();
    const auto cells =
        static_cast<Index>(static_cast<double>(layout.size.cells()) * layout.stored_fraction);
    backend = devices.for_files(execution, request.workload(cells, layout, 1), warnings);
  }
  Checker checker;
  const Job job{options,           dem,
                *backend,          inputs,
                warnings,          options.check ? &checker : nullptr,
                zones.zones.get(), summaries.preview()};

  std::vector<PassProduct> products;
  products.reserve(request.products.size());
  for (const ProductRequest& one : request.products)
    products.push_back(pass_product(one, request, dem, dem.place));
  Pass pass(job, {*dem.source, whole(dem.place.size), threads_of(execution), execution.memory},
            std::move(products));
  pass.run(options.progress);

  require_unchanged(inputs.all());
  Report report =
      report_of(request, dem,
                {pass.totals(), job.zones, job.checker, backend->used(), pass.threads()}, warnings);
  if (checker.result().passed()) {
    std::vector<StagedFile*> ready = pass.finish(options.progress);
    summaries.finish(report, *pass.totals(), ready);
    clino::report(options.progress, 1);  // the last chance to keep the old files
    publish(ready);
  }
  report.warnings = warnings.all();
  return report;
}

}  // namespace

Report run_file_job(const Input& input, const Request& request, const DevicePolicy& devices) {
  return timed(name_of(input), [&] {
    if (writes_a_folder(input, request)) {
      FolderJob job(input, request);
      job.run(devices);
      return job.finish();
    }
    if (request.options.output.resume) {
      throw UsageError("--resume is for a folder of outputs; end the output's name with a slash.");
    }
    return run_in_one_pass(input, request, devices);
  });
}

}  // namespace clino
