#pragma once

#include "io/input/dem.hpp"

namespace clino {

// Guards against a forgotten output argument: in `clino slope tiles/*.tif --overwrite`, the shell
// makes the last tile the output. Throws OutputError if `output` is a raster that clino did not
// make, in the same folder as an input and on the inputs' grid. A raster with exactly the inputs'
// extent but dissimilar values is allowed, since it is probably an old result.
void refuse_forgotten_output(const Input& input, const Dem& dem, const std::string& output);

}  // namespace clino
