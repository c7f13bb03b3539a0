#pragma once

#include "io/preview/preview_data.hpp"

namespace clino {

using Draw = decltype(&clino_draw);

// Loads drawing/, and OpenCV with it, for good. Linked in, OpenCV would add a quarter to every
// small job, for it brings a BLAS whose threads spin. Throws OutputError.
Draw load_drawing_module();

}  // namespace clino
