#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "io/publish/commit.hpp"
#include "io/zones/open_zones.hpp"
#include "jobs/open_terrain.hpp"
#include "jobs/summary_files.hpp"

namespace clino {

// Everything that one call does with a terrain, over any number of passes. The job holds the state
// that the passes share, adds up their totals, and ends with one report and one commit. Passes may
// run concurrently.
class Job {
 public:
  // The job's commit protects the files of the terrain and the zones, and `more_inputs`, from being
  // overwritten. `terrain` and `warnings` must outlive the job.
  Job(const OpenTerrain& terrain, OpenedZones zones, Warnings& warnings,
      std::vector<InputFile> more_inputs = {});

  // Stages the report, the polygons and the preview, so that an unwritable one is refused before
  // computing.
  void stage_summaries();
  void use(std::shared_ptr<Backend> backend) { backend_ = std::move(backend); }

  // Runs one pass. Its files are then ready to publish, and its totals are added to the job's.
  void compute(const Region& region, std::vector<Output> outputs, const Progress& progress);

  // The cells that the job needs: the terrain's area, or only the part of it under the zones if
  // nothing else is asked.
  [[nodiscard]] Rect cells_to_compute() const;

  // Records the device and the thread count that a part of the job used, for the report.
  void note_run(const DeviceUsed& device, int threads);

  // False once --check has found a difference. Always true without --check.
  [[nodiscard]] bool passed() const { return checker_.result().passed(); }

  // report() covers everything computed so far. publish() then writes the summary files and moves
  // every output into place, unless the check has failed.
  [[nodiscard]] Report report();
  void publish(Report& report);

  [[nodiscard]] Backend& backend() const;
  [[nodiscard]] Commit& commit();
  [[nodiscard]] Warnings& warnings() const { return warnings_; }
  [[nodiscard]] const OpenedZones& zones() const { return zones_; }
  [[nodiscard]] Totals& totals();

  // These return null unless the options ask for a check or a preview, respectively.
  [[nodiscard]] Checker* checker() { return terrain_.options().check ? &checker_ : nullptr; }
  [[nodiscard]] Preview* preview() { return summaries_ ? summaries_->preview() : nullptr; }
  [[nodiscard]] SummaryFiles* summaries() { return summaries_ ? &*summaries_ : nullptr; }

  // Whether a summary is made from the cells themselves, so that totals cannot stand in for them.
  [[nodiscard]] bool needs_every_cell() {
    return summaries_ && (summaries_->preview() != nullptr || summaries_->class_runs() != nullptr);
  }

 private:
  const OpenTerrain& terrain_;
  Warnings& warnings_;
  OpenedZones zones_;
  std::vector<InputFile> more_inputs_;
  std::once_flag commit_made_;
  std::optional<Commit> commit_;  // made when it is first needed, which for arrays is seldom
  std::optional<SummaryFiles> summaries_;
  std::shared_ptr<Backend> backend_;
  Checker checker_;

  std::mutex mutex_;
  std::unique_ptr<Totals> totals_;  // null until first needed
  DeviceUsed device_{Device::cpu};
  int threads_ = 0;
};

}  // namespace clino
