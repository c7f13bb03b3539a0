#pragma once

// The usual names of the columns of a table of points.

#include <string>
#include <string_view>

namespace clino {

enum ColumnRole { x_column, y_column, z_column, id_column, other_column };

struct ColumnName {
  ColumnRole role = other_column;
  bool degrees = false;
  std::string suffix;  // "ft" of "elev (ft)" or "z_ft"
};

ColumnName read_column_name(std::string_view field);

}  // namespace clino
