#pragma once

#include "core/totals/totals.hpp"
#include "io/polygons/polygon_file.hpp"
#include "io/preview/preview.hpp"
#include "io/report/table_file.hpp"
#include "jobs/request.hpp"

namespace clino {

// The report file, the polygons and the preview, which summarise a job's whole raster across all of
// its passes.
class SummaryFiles {
 public:
  // Stages the files in `commit`. Throws at once if any could not be written. `request` and `dem`
  // must outlive this.
  SummaryFiles(const Request& request, const Dem& dem, Commit& commit, Warnings& warnings);

  // These return what the passes must fill, or null if that file was not asked for.
  Preview* preview() { return preview_ ? &*preview_ : nullptr; }
  ClassRuns* class_runs() { return polygons_ ? &polygons_->runs() : nullptr; }

  // The preview's hillshade is of 3x3 cells, so that it stays sharp whatever the product's window.
  [[nodiscard]] const Stencil& stencil_of_backdrop() const { return backdrop_; }

  // Writes the files, for the commit to publish. Adds the polygons' counts to the report.
  void finish(Report& report, Warnings& warnings);

 private:
  const Options& options_;
  Stencil backdrop_;
  std::optional<TableFile> report_file_;
  std::optional<PolygonFile> polygons_;
  const StagedFile* png_file_ = nullptr;
  std::optional<Preview> preview_;
};

const StagedFile& stage_preview(const OutputOptions& output, Commit& commit);

// Writes the whole report if the file is JSON, and otherwise the table.
void write_report(TableFile& file, const Report& report, const Table& table, Warnings& warnings,
                  const Progress& keep_going);

}  // namespace clino
