#pragma once

#include "io/output/format.hpp"

namespace clino {

// For GTiff and COG: refuses options that GDAL would drop in silence, and sets Format::own if
// clino's own writer can honour all the rest.
void resolve_tiff_options(Format& format);

}  // namespace clino
