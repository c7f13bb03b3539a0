#pragma once

#include <memory>

#include "core/warnings.hpp"
#include "geo/georeference.hpp"
#include "io/output/table.hpp"
#include "io/publish/staged_file.hpp"
#include "io/report/report_format.hpp"
#include "io/zones/shape_source.hpp"

namespace clino {

// Where a table goes, and what its rows stand for.
struct TableSpec {
  enum class OwnShapes { none, lines, polygons };

  std::string path;
  std::string layer;                       // if empty, the layer is named after the file
  ShapeSource features;                    // if it has a path, each feature becomes a row
  OwnShapes own_shapes = OwnShapes::none;  // of Table::shape_of

  // Returns a table with one empty row, and the columns that the final table will have. Those may
  // depend on whether any feature is a line.
  std::function<Table(bool has_lines)> blank;

  [[nodiscard]] std::string layer_name() const;
};

// A table written through a GDAL vector driver. A row that stands for a feature has that feature's
// geometry and fields, followed by its own columns.
class VectorReport {
 public:
  // Reads the features. Throws OutputError if the format cannot hold them together with the table.
  VectorReport(const ReportFormat& format, const TableSpec& spec, const Georeference& dem,
               Warnings& warnings, const Progress& keep_going);
  ~VectorReport();

  void write(const StagedFile& file, const Table& table, Warnings& warnings,
             const Progress& keep_going) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Whether writing the table would replace the layer that `source` is read from.
bool replaces_layer_of(const TableSpec& spec, const ShapeSource& source);

}  // namespace clino
