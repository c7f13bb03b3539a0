#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "clino/options.hpp"
#include "geo/georeference.hpp"

namespace clino {

struct TextGrid {
  Size size;
  std::span<double> cells;  // row by row from the north-west; NaN for missing cells
  std::optional<GeoTransform> transform;
  std::optional<double> nodata;
  std::string height_unit;  // as the height column's name states it
  bool axes_in_degrees = false;
};

// Returns memory for the cells of a grid. The caller owns it, so the cells need not be copied.
using CellStore = std::function<std::span<double>(Size)>;

// Parses an Esri or GRASS ASCII grid, or a table of points on a grid. Anything malformed or
// ambiguous throws an InputError that gives `name` and the line number. `store` is called once, and
// only for a size that the text could fill.
TextGrid parse_text_grid(std::string bytes, const std::string& name, const CellStore& store,
                         int threads = 1, const Progress& keep_going = {});

// Returns a store that resizes `cells`.
CellStore store_in(std::vector<double>& cells);

// Converts UTF-16 or UTF-8 text to UTF-8. Byte order marks are removed, and typographic minus signs
// and spaces become ASCII. Throws InputError if the text cannot be decoded.
std::string as_utf8(std::string bytes, const std::string& name);

}  // namespace clino
