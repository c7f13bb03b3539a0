#pragma once

#include <string>

#include "core/grid.hpp"

namespace clino {

// A supported report format, and the limits on what it can hold. docs/reports.md lists them all.
struct ReportFormat {
  enum class Kind { text, json, layer };

  enum class Shapes {
    none,
    any,
    one_kind,  // only points, only lines or only polygons
    lon_lat,   // any geometry, but only in WGS 84
  };

  std::string_view endings;  // file extensions, separated by spaces
  const char* driver = "";   // the name of the GDAL driver
  Kind kind = Kind::layer;
  char separator = ',';  // between the columns of a text report
  Shapes shapes = Shapes::any;
  const char* layer_option = nullptr;

  bool is_database = false;  // a layer can be added while the other layers are kept
  bool names_layers = true;  // if false, the only layer always has the file's name
  bool is_xml = false;       // XML cannot represent control characters
  bool is_archive = false;   // a zip file
  Index most_columns = 0;    // for this limit and the three below, 0 means unlimited
  Index most_rows = 0;
  std::size_t longest_name = 0;  // bytes in a column's name
  std::size_t longest_text = 0;
};

// Returns the format that the path's extension selects. An extension that belongs to no known
// format selects CSV. Throws UsageError for a known format that clino does not list, or
// whose driver this build of GDAL lacks.
const ReportFormat& report_format_for(const std::string& path, std::string_view option = "report");

}  // namespace clino
