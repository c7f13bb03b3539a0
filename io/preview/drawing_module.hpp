#pragma once

#include "io/preview/preview_data.hpp"

namespace clino {

using Draw = decltype(&clino_draw);

// Loads the drawing module (drawing/) with OpenCV, and returns its entry point. It is never
// unloaded. Linking OpenCV directly would make every small job take a quarter longer, because it
// brings in a BLAS whose threads spin. Throws OutputError if the module cannot be loaded.
Draw load_drawing_module();

}  // namespace clino
