#pragma once

#include "io/text/lines.hpp"
#include "io/text/text_grid.hpp"

namespace clino {

struct Punctuation {
  char delimiter;
  char decimal_mark;
};

// Parses the remaining lines as the cells of an ASCII grid, into memory from `store`. Throws an
// InputError about the first bad line, whatever the number of threads. The text of those lines is
// erased.
std::span<double> parse_grid_rows(Lines lines, Size size, Punctuation punctuation,
                                  const CellStore& store, int threads);

}  // namespace clino
