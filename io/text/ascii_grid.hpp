#pragma once

// Esri and GRASS ASCII grids: a header of keys and values, then the cells row by row.

#include "io/text/lines.hpp"
#include "io/text/text_grid.hpp"

namespace clino {

bool has_grid_header(Lines lines);

TextGrid parse_ascii_grid(Lines lines, const CellStore& store, int threads);

}  // namespace clino
