#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "io/publish/commit.hpp"
#include "io/zones/open_zones.hpp"
#include "jobs/open_terrain.hpp"
#include "jobs/summary_files.hpp"

namespace clino {

// All that one call does with a terrain, in however many passes: it holds what they share, adds up
// what they find, and ends in one report and one commit. Passes may run at once.
class Job {
 public:
  // The commit guards the files of the terrain and the zones, and `more_inputs`. The terrain and
  // the warnings must outlive the job.
  Job(const OpenTerrain& terrain, OpenedZones zones, Warnings& warnings,
      std::vector<InputFile> more_inputs = {});

  // Stages the report and the preview, and so refuses at once any that could not be written.
  void stage_summaries();
  void use(std::unique_ptr<Backend> backend) { backend_ = std::move(backend); }

  // One whole pass, whose files are then ready to publish and whose totals are added to the job's.
  void compute(const Region& region, std::vector<Output> outputs, const Progress& progress);

  // Records what some of the work ran on.
  void note_run(const DeviceUsed& device, int threads);

  // Whether the check, if there is one, has found no difference so far.
  [[nodiscard]] bool passed() const { return checker_.result().passed(); }

  // Of all that has been computed. publish() then writes the summaries and moves every output to
  // its place, unless the check has failed.
  [[nodiscard]] Report report();
  void publish(Report& report);

  [[nodiscard]] Backend& backend() const;
  [[nodiscard]] Commit& commit() { return commit_; }
  [[nodiscard]] Warnings& warnings() const { return warnings_; }
  [[nodiscard]] const OpenedZones& zones() const { return zones_; }
  [[nodiscard]] Totals& totals();

  // Each is null unless it was asked for.
  [[nodiscard]] Checker* checker() { return terrain_.options().check ? &checker_ : nullptr; }
  [[nodiscard]] Preview* preview() { return summaries_ ? summaries_->preview() : nullptr; }

 private:
  const OpenTerrain& terrain_;
  Warnings& warnings_;
  OpenedZones zones_;
  Commit commit_;
  std::optional<SummaryFiles> summaries_;
  std::unique_ptr<Backend> backend_;
  Checker checker_;

  std::mutex mutex_;
  std::unique_ptr<Totals> totals_;  // null until there are any
  DeviceUsed device_{Device::cpu};
  int threads_ = 0;
};

}  // namespace clino
