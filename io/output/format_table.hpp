#pragma once

// The raster formats that clino officially supports. docs/outputs.md lists them, and
// tests/python/test_formats.py writes each of them.

#include <algorithm>
#include <array>
#include <limits>
#include <string_view>

#include "core/grid.hpp"

namespace clino {

struct KnownFormat {
  std::string_view driver;
  std::string_view extensions;  // separated by spaces
  bool is_picture = false;      // stores a Byte result as colours, not as values
  Index longest_side = std::numeric_limits<int>::max();
};

inline constexpr std::array known_formats{
    KnownFormat{"GTiff", "tif tiff"},
    KnownFormat{"COG", "cog"},
    KnownFormat{"GPKG", "gpkg"},
    KnownFormat{"netCDF", "nc"},
    KnownFormat{"Zarr", "zarr"},
    KnownFormat{"HFA", "img"},
    KnownFormat{"AAIGrid", "asc"},
    KnownFormat{"EHdr", "bil flt"},
    KnownFormat{"SAGA", "sdat"},
    KnownFormat{"RST", "rst"},
    KnownFormat{"PNG", "png", false, 1'000'000},
    KnownFormat{"JP2OpenJPEG", "jp2"},
    KnownFormat{"JPEG", "jpg jpeg", false, 65500},
    KnownFormat{"WEBP", "webp", true, 16383},
    KnownFormat{"MBTiles", "mbtiles", true},
    KnownFormat{"KMLSUPEROVERLAY", "kmz", true},
};

// Returns the driver's row of the table, or a default KnownFormat if it has none.
constexpr KnownFormat known_format(std::string_view driver) {
  const auto* found = std::ranges::find(known_formats, driver, &KnownFormat::driver);
  return found != known_formats.end() ? *found : KnownFormat();
}

}  // namespace clino
