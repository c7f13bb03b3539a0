#pragma once

#include "io/text/lines.hpp"
#include "io/text/text_grid.hpp"

namespace clino {

// XYZ and CSV: a point on each line, under an optional title and header.
TextGrid parse_point_table(Lines lines);

}  // namespace clino
