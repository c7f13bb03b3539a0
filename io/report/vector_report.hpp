#pragma once

#include <memory>

#include "core/warnings.hpp"
#include "geo/georeference.hpp"
#include "io/output/table.hpp"
#include "io/publish/staged_file.hpp"
#include "io/report/report_format.hpp"

namespace clino {

// A report that GDAL writes: each of the zones' own features, with its geometry and fields and then
// its zone's columns. Without such features, the table alone.
class VectorReport {
 public:
  // Reads the zones, and throws OutputError if the format cannot hold them with the columns of
  // `blank`, a report that has the shape of the coming one.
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

// The name that --report-layer gives, or else the file's own.
std::string layer_name_of(const Questions& questions);

// Whether the report's layer is the one that the zones or the clip are read from.
bool report_replaces_shapes(const Options& options);

}  // namespace clino
