#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clino/options.hpp"
#include "geo/georeference.hpp"

namespace clino {

struct TextGrid {
  Size size;
  std::vector<double> cells;  // from the north-west; NaN where the file has none
  std::optional<GeoTransform> transform;
  std::optional<double> nodata;
  std::string height_unit;  // as the height column's name states it
  bool axes_in_degrees = false;
};

// Reads an Esri or GRASS ASCII grid, or a table of points on a grid. Anything that it cannot be
// sure of is an InputError with `name` and the line.
TextGrid parse_text_grid(std::string bytes, const std::string& name,
                         const Progress& keep_going = {});

// From UTF-16 or UTF-8, without any byte order mark, and with typographic signs made plain.
std::string as_utf8(std::string bytes, const std::string& name);

}  // namespace clino
