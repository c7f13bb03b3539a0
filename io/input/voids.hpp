#pragma once

#include <optional>

#include "io/input/bands.hpp"

namespace clino {

// How far from nodata a void may be. A tag is text, and may have lost digits or passed through a
// Float32. GDAL allows a few Float32 steps; a value too large to be a height may be printed to six
// digits.
double nodata_slack(double nodata, GDALDataType type);

// Turns the band's nodata, and whatever else its attributes rule out, into NaN.
template <class Height>
void mark_voids(View<Height> cells, const Bands& bands);

}  // namespace clino
