#pragma once

#include "io/input/dem.hpp"

namespace clino {

// A DEM as gdaldem 3.13 takes it: the stored values of one band, with nodata but no mask.
struct SeenByGdaldem {
  std::unique_ptr<Source> source;
  Georeference place;  // with any vertical CRS left in
  CellSize scale;      // its default: heights' units in one of the map's, each way
  std::vector<InputFile> files;

  // What it overlooks.
  bool masked = false;
  bool packed = false;
  bool resampled = false;
  bool misplaced = false;
  std::vector<Matrix> right_metrics;  // at a few cells; none if clino cannot tell either
};

// The grids that a mode first warps to north-up.
enum class Warps { none, rotated, rotated_and_south_up };

SeenByGdaldem open_as_gdaldem(const std::string& path, int band, Warps warps, Warnings& warnings,
                              const Progress& keep_going);

struct ReliefRequest {
  std::string input;
  std::string colours;
  std::string output;
  int band;
  std::vector<std::string> flags;
  OutputOptions writing;
};

// No stencil, so GDAL does it; but the output appears whole or not at all.
void colour_relief(const ReliefRequest& request, Warnings& warnings, const Progress& progress);

}  // namespace clino
