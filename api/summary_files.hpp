#pragma once

#include "api/request.hpp"
#include "core/totals/totals.hpp"
#include "io/output/table.hpp"
#include "io/preview/preview.hpp"

namespace clino {

// The files that sum up a job's whole raster, in however many passes that is computed: the report
// and the preview.
class SummaryFiles {
 public:
  // Refuses at once a file that could not be written.
  SummaryFiles(const Request& request, const Dem& dem, const InputFiles& inputs);

  // For the passes to fill; null if none was asked for.
  Preview* preview() { return preview_ ? &*preview_ : nullptr; }

  // Writes the files, and adds them to those to publish.
  void finish(const Report& report, Warnings& warnings, std::vector<StagedFile*>& ready);

 private:
  Questions questions_;
  std::optional<StagedFile> report_file_;
  std::optional<StagedFile> png_file_;
  std::optional<Preview> preview_;
};

}  // namespace clino
