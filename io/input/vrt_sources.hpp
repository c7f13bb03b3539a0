#pragma once

#include <optional>

#include "gdal/calls.hpp"
#include "geo/georeference.hpp"

namespace clino {

// A dataset that a VRT reads.
struct VrtInput {
  std::string name;  // for GDAL to open
  int band = 1;
  bool has_heights = false;  // else it serves a mask, an overview or another band

  // Takes the source's columns and rows to the VRT's. Nothing if it is warped.
  std::optional<GeoTransform> to_vrt;
  bool by_nearest_neighbour = false;  // and not cell for cell
};

struct VrtContents {
  std::vector<VrtInput> inputs;
  bool changes_values = false;  // it may have converted them, so its sources' unit is not its own
};

// GDAL's own list of a VRT's files leaves out masks, and subdatasets such as NETCDF:"dem.nc":z.
VrtContents contents_of_vrt(GDALDatasetH vrt, int band);

}  // namespace clino
