#pragma once

#include <span>
#include <string>

#include "core/grid.hpp"

namespace clino {

// A format of reports that clino vouches for, and what it can hold. docs/reports.md has the table.
struct ReportFormat {
  enum class Kind { text, json, layer };

  enum class Shapes {
    none,
    any,
    one_kind,  // only points, only lines or only polygons
    lon_lat,   // any, in WGS 84
  };

  std::string_view endings;  // of a file's name, with spaces between
  const char* driver = "";   // GDAL's
  Kind kind = Kind::layer;
  char separator = ',';  // of text
  Shapes shapes = Shapes::any;
  const char* layer_option = nullptr;

  bool is_database = false;  // it can gain one layer and keep the others
  bool names_layers = true;  // if not, its one layer always has the file's name
  bool is_xml = false;       // which has no way to write control characters
  bool is_archive = false;   // a zip file
  Index most_columns = 0;    // each of these is 0 if there is no limit
  Index most_rows = 0;
  std::size_t longest_name = 0;  // of a column, in bytes
  std::size_t longest_text = 0;
};

std::span<const ReportFormat> report_formats();

// By the path's ending. One that is no known format's gives CSV. Throws UsageError for a format
// that is not in the table, or that this GDAL lacks.
const ReportFormat& report_format_for(const std::string& path);

}  // namespace clino
