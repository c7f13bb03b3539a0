#pragma once

#include "core/totals/totals.hpp"
#include "io/preview/preview.hpp"
#include "io/publish/commit.hpp"
#include "io/report/vector_report.hpp"
#include "jobs/request.hpp"

namespace clino {

// The files that sum up a job's whole raster, in however many passes that is computed: the report
// and the preview.
class SummaryFiles {
 public:
  // Stages them in the commit, and refuses at once a file that could not be written.
  SummaryFiles(const Request& request, const Dem& dem, Commit& commit, Warnings& warnings);

  // For the passes to fill; null if none was asked for.
  Preview* preview() { return preview_ ? &*preview_ : nullptr; }

  // Writes the files, for the commit to publish.
  void finish(const Report& report, Warnings& warnings);

 private:
  void stage_report(const Request& request, const Dem& dem, Commit& commit, Warnings& warnings);

  Questions questions_;
  Progress progress_;
  const ReportFormat* format_ = nullptr;
  const StagedFile* report_file_ = nullptr;
  const StagedFile* png_file_ = nullptr;
  std::optional<VectorReport> vector_report_;
  std::optional<Preview> preview_;
};

}  // namespace clino
