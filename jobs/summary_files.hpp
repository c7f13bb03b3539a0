#pragma once

#include "core/totals/totals.hpp"
#include "io/preview/preview.hpp"
#include "io/publish/commit.hpp"
#include "io/report/vector_report.hpp"
#include "jobs/request.hpp"

namespace clino {

// The report file and the preview, which summarise a job's whole raster across all of its passes.
class SummaryFiles {
 public:
  // Stages the files in `commit`. Throws at once if either could not be written.
  SummaryFiles(const Request& request, const Dem& dem, Commit& commit, Warnings& warnings);

  // Returns the preview for the passes to fill, or null if no preview was asked for.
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
