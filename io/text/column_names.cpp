#include "io/text/column_names.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace clino {

ColumnName read_column_name(std::string_view field) {
  std::string name = lowercase(field);
  std::replace_if(name.begin(), name.end(), [](char c) { return c < 'a' || c > 'z'; }, ' ');
  std::string_view words = trimmed(name);
  for (const std::string_view prefix :
       {"point ", "utm ", "coord ", "grid ", "gps ", "decimal ", "dec "}) {
    if (words.starts_with(prefix)) words = trimmed(words.substr(prefix.size()));
  }
  const std::string_view word = words.substr(0, words.find(' '));
  ColumnName column{.suffix = std::string(trimmed(words.substr(word.size())))};
  if (has_word(words, "longitude")) return {x_column, true, ""};
  if (has_word(words, "latitude")) return {y_column, true, ""};
  if (is_one_of(word, {"lon", "long", "lng", "decimallongitude"})) return {x_column, true, ""};
  if (is_one_of(word, {"lat", "decimallatitude"})) return {y_column, true, ""};
  if (is_one_of(word, {"x", "e", "east", "easting", "eastings", "xcoord"})) column.role = x_column;
  if (is_one_of(word, {"y", "n", "north", "northing", "northings", "ycoord"}))
    column.role = y_column;
  if (is_one_of(word, {"z", "h", "elev", "elevation", "height", "alt", "altitude", "depth", "dem",
                       "zcoord"})) {
    column.role = z_column;
  }
  if (is_one_of(word,
                {"", "id", "fid", "oid", "objectid", "pointid", "index", "unnamed", "row", "no"})) {
    column.role = id_column;
  }
  return column;
}

}  // namespace clino
