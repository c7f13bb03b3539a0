#pragma once

#include <optional>

#include "gdal/calls.hpp"
#include "geo/georeference.hpp"

namespace clino {

// A dataset that a VRT reads.
struct VrtInput {
  std::string name;  // for GDAL to open
  int band = 1;
  bool has_heights = false;  // if false, it feeds a mask, an overview or another band

  // Maps the source's columns and rows to the VRT's. Nullopt if the source is warped.
  std::optional<GeoTransform> to_vrt;
  std::optional<Rect> covers;         // the VRT cells that it may fill, if stated
  bool by_nearest_neighbour = false;  // resampled unevenly by nearest neighbour

  // Where the source lands, if the VRT copies it cell for cell from its top left corner.
  std::optional<Rect> copied_to;
  // The source's NODATA value, which the VRT does not copy.
  std::optional<double> skipped;
};

struct VrtContents {
  std::vector<VrtInput> inputs;
  bool changes_values = false;      // the VRT alters values, so its sources' unit may not apply
  bool has_pixel_function = false;  // a pixel function may give values where there is no source
  bool warps = false;
  bool only_copies = true;  // the VRT states nothing but its grid, nodata and sources
};

// Lists a VRT's sources by parsing its XML. GDAL's own file list leaves out masks, and subdatasets
// such as NETCDF:"dem.nc":z.
VrtContents contents_of_vrt(GDALDatasetH vrt, int band);

}  // namespace clino
