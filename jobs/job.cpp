#include "jobs/job.hpp"

#include "core/contract.hpp"
#include "io/area.hpp"
#include "jobs/pass.hpp"
#include "jobs/report.hpp"

namespace clino {

Job::Job(const OpenTerrain& terrain, OpenedZones zones, Warnings& warnings,
         std::vector<InputFile> more_inputs)
    : terrain_(terrain),
      warnings_(warnings),
      zones_(std::move(zones)),
      more_inputs_(std::move(more_inputs)) {}

Commit& Job::commit() {
  std::call_once(commit_made_, [this] {
    commit_.emplace(InputFiles({std::move(more_inputs_), terrain_.dem().files, zones_.files,
                                files_of_crs(terrain_.options().input.crs)}));
  });
  return *commit_;
}

void Job::stage_summaries() {
  summaries_.emplace(terrain_.request(), terrain_.dem(), commit(), warnings_);
}

Backend& Job::backend() const {
  assert_that(backend_ != nullptr, "a job has a backend before its first pass");
  return *backend_;
}

Totals& Job::totals() {
  const std::scoped_lock lock(mutex_);
  if (!totals_) totals_ = terrain_.new_totals();
  return *totals_;
}

Rect Job::cells_to_compute() const {
  const Rect area = cells_wanted(terrain_.dem());
  const Options& options = terrain_.options();
  const bool only_zones = options.questions.zones_only && zones_.zones &&
                          terrain_.request().main().path.empty() && options.output.preview.empty();
  std::optional<std::vector<Rect>> parts = only_zones ? zones_.zones->occupied() : std::nullopt;
  if (!parts) return area;
  for (Rect& part : *parts) part = intersection(part, area);
  std::erase_if(*parts, [](const Rect& part) { return part.empty(); });
  return parts->empty() ? Rect{area.x, area.y, 1, 1} : bounding(std::move(*parts));
}

void Job::compute(const Region& region, std::vector<Output> outputs, const Progress& progress) {
  Pass pass(*this, terrain_, region, std::move(outputs));
  pass.run(progress);
  if (passed()) pass.finish(progress);
  // The first pass's totals are moved rather than added, because adding many zones is slow.
  std::unique_ptr<Totals> found = pass.take_totals();
  const std::scoped_lock lock(mutex_);
  if (!totals_) std::swap(totals_, found);
  if (found) totals_->add(*found);
}

void Job::note_run(const DeviceUsed& device, int threads) {
  const std::scoped_lock lock(mutex_);
  if (device_.kind != Device::cuda) device_ = device;
  threads_ = std::max(threads_, threads);
}

Report Job::report() {
  Report report =
      report_of(terrain_.request(), terrain_.dem(),
                {totals_.get(), zones_.zones.get(), checker(), device_, threads_}, warnings_);
  report.warnings = warnings_.all();
  return report;
}

void Job::publish(Report& report) {
  if (!passed()) return;
  if (summaries_) summaries_->finish(report, warnings_);
  if (commit_) commit_->publish(terrain_.options().progress);
  report.warnings = warnings_.all();
}

}  // namespace clino
