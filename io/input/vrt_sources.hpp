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
  std::optional<Rect> covers;         // the VRT's cells that it may fill, if those are stated
  bool by_nearest_neighbour = false;  // and not cell for cell

  // If the VRT copies it from its corner, cell for cell: where to, and the value that is left out.
  std::optional<Rect> copied_to;
  std::optional<double> skipped;
};

struct VrtContents {
  std::vector<VrtInput> inputs;
  bool changes_values = false;  // it may have converted them, so its sources' unit is not its own
  bool has_pixel_function = false;  // which may give values where there is no source
  bool warps = false;
  bool only_copies = true;  // it states nothing but its grid, its nodata and its sources
};

// GDAL's own list of a VRT's files leaves out masks, and subdatasets such as NETCDF:"dem.nc":z.
VrtContents contents_of_vrt(GDALDatasetH vrt, int band);

}  // namespace clino
