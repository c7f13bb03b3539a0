#pragma once

#include <optional>

#include "io/publish/commit.hpp"
#include "io/report/vector_report.hpp"

namespace clino {

// One of a job's tables, in any of the formats of reports.
class TableFile {
 public:
  // Stages the file in `commit`. Throws at once if it could not be written. `option` names the file
  // on the command line, and only "report" may be JSON.
  TableFile(const TableSpec& spec, std::string_view option, std::string_view product,
            const Options& options, const Georeference& dem, Commit& commit, Warnings& warnings);

  // A JSON file gets the whole report, and no table.
  [[nodiscard]] bool is_json() const { return format_.kind == ReportFormat::Kind::json; }
  void write_json(const std::string& text) const { file_->write(text + "\n"); }

  void write(const Table& table, Warnings& warnings, const Progress& keep_going);

 private:
  const ReportFormat& format_;
  const StagedFile* file_ = nullptr;
  std::optional<VectorReport> vector_;
};

}  // namespace clino
