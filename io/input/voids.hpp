#pragma once

#include <optional>

#include "io/input/bands.hpp"

namespace clino {

// The tolerance within which a cell matches `nodata`. A nodata tag is text, so it may have lost
// digits or passed through a Float32. GDAL allows a few Float32 steps. A value too large to be a
// height gets more, since it may have been printed to only six digits.
double nodata_slack(double nodata, GDALDataType type);

// Turns the band's nodata, and whatever else its attributes rule out, into NaN.
template <class Height>
void mark_voids(View<Height> cells, const Bands& bands);

}  // namespace clino
