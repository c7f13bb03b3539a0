#pragma once

#include "io/text/lines.hpp"
#include "io/text/text_grid.hpp"

namespace clino {

// Parses an XYZ or CSV file: one point on each line, after an optional title and header. Throws
// InputError.
TextGrid parse_point_table(Lines lines, const CellStore& store);

}  // namespace clino
