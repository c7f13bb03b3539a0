#pragma once

#include "io/output/format.hpp"

namespace clino {

// Checks the creation options of a GTiff or COG output. Throws CreationOptionError for an option
// that GDAL would silently ignore. Sets Format::own if clino's writer can honour all the options.
void resolve_tiff_options(Format& format);

}  // namespace clino
