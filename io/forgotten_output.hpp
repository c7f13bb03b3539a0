#pragma once

#include "io/input/dem.hpp"

namespace clino {

// With `clino slope tiles/*.tif --overwrite`, the shell makes the last tile the output. Throws
// OutputError if the output is a raster that clino did not make, beside the inputs and on their
// grid, unless it covers just what they do with values unlike theirs, as an old result would.
void refuse_forgotten_output(const Input& input, const Dem& dem, const std::string& output);

}  // namespace clino
