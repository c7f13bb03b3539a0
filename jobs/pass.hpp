#pragma once

#include <memory>
#include <vector>

#include "jobs/job.hpp"

namespace clino {

// Returns what a pass requires of its plan. The caller fills in the memory budget.
PlanRequest plan_request(Job& job, const OpenTerrain& terrain, const std::vector<Output>& outputs,
                         const SourceLayout& source, int threads);

// One run of the pipeline, which computes one rectangle of a terrain into its outputs.
class Pass {
 public:
  // Makes the plan and starts the output files. `terrain` is the job's, or that of another grid in
  // the same tile set.
  Pass(Job& job, const OpenTerrain& terrain, Region region, std::vector<Output> outputs);

  void run(const Progress& progress);

  // Returns the first output's totals, or null if that output keeps none.
  [[nodiscard]] const Totals* totals() const { return outputs_.front().totals.get(); }
  std::unique_ptr<Totals> take_totals() { return std::move(outputs_.front().totals); }

  // Completes the files, ready for the commit to publish. `records` is empty, or holds extra
  // metadata for each output.
  void finish(const Progress& keep_going, const std::vector<Metadata>& records = {},
              bool with_statistics = true);

 private:
  void connect_outputs();
  void connect_preview(Preview& preview, const Rect& cells);
  Sink* owned(std::unique_ptr<Sink> sink) { return sinks_.emplace_back(std::move(sink)).get(); }

  Job& job_;
  Region region_;
  std::vector<Output> outputs_;
  Plan plan_;
  std::vector<std::unique_ptr<RasterWriter>> writers_;  // one per output; null if it has no file
  std::vector<std::unique_ptr<Sink>> sinks_;
  Pipeline pipeline_;
};

}  // namespace clino
