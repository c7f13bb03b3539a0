#pragma once

#include <memory>

#include "core/warnings.hpp"
#include "geo/georeference.hpp"
#include "io/output/table.hpp"
#include "io/publish/staged_file.hpp"
#include "io/report/report_format.hpp"

namespace clino {

// A report written through a GDAL vector driver. Each feature of the zones becomes a row, with its
// geometry and fields followed by its zone's statistics. If the zones have no features, the report
// is a table with no geometry.
class VectorReport {
 public:
  // Reads the zones' features. Throws OutputError if the format cannot hold them together with the
  // columns of `blank`, which is an empty report with the same structure as the final report.
  VectorReport(const ReportFormat& format, const Questions& questions, const Report& blank,
               const Georeference& dem, Warnings& warnings, const Progress& keep_going);
  ~VectorReport();

  void write(const StagedFile& file, const std::vector<ZoneReport>& zones,
             const std::vector<Column>& columns, Warnings& warnings,
             const Progress& keep_going) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Returns the name given by --report-layer, or else the report's file name without its extension.
std::string layer_name_of(const Questions& questions);

// Whether writing the report would replace the layer that the zones or the clip are read from.
bool report_replaces_shapes(const Options& options);

}  // namespace clino
