#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clino/options.hpp"
#include "geo/georeference.hpp"

namespace clino {

struct TextGrid {
  Size size;
  std::vector<double> cells;  // row by row from the north-west; NaN for missing cells
  std::optional<GeoTransform> transform;
  std::optional<double> nodata;
  std::string height_unit;  // as the height column's name states it
  bool axes_in_degrees = false;
};

// Parses an Esri or GRASS ASCII grid, or a table of points on a grid. Anything malformed or
// ambiguous throws an InputError that gives `name` and the line number.
TextGrid parse_text_grid(std::string bytes, const std::string& name,
                         const Progress& keep_going = {});

// Converts UTF-16 or UTF-8 text to UTF-8. Byte order marks are removed, and typographic minus signs
// and spaces become ASCII. Throws InputError if the text cannot be decoded.
std::string as_utf8(std::string bytes, const std::string& name);

}  // namespace clino
