#pragma once

#include "io/preview/preview_data.hpp"

namespace clino {

struct DrawingModule {
  decltype(&clino_draw) draw_map;
  decltype(&clino_draw_profiles) draw_profiles;
};

// Loads the drawing module (drawing/) with OpenCV, and returns its entry points. It is never
// unloaded. Linking OpenCV directly would make every small job take a quarter longer, because it
// brings in a BLAS whose threads spin. Throws OutputError if the module cannot be loaded.
DrawingModule load_drawing_module();

}  // namespace clino
