#pragma once

#include "io/input/dem.hpp"

namespace clino {

// A DEM as gdaldem 3.13 reads it: the stored values of one band, honouring nodata but no mask.
struct SeenByGdaldem {
  std::unique_ptr<Source> source;
  Georeference place;  // with any vertical CRS left in
  CellSize scale;      // gdaldem's default scale: height units per map unit, in x and y
  std::vector<InputFile> files;

  // Properties of the input that gdaldem overlooks, and that the user may need a warning about.
  bool masked = false;
  bool packed = false;
  bool resampled = false;
  bool misplaced = false;
  // The metric that clino itself would use, at a few cells. Empty if clino cannot tell either.
  std::vector<Matrix> correct_metrics;
};

// Which grids a gdaldem mode warps to north-up before it computes.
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

// Runs gdaldem's color-relief mode. It needs no neighbouring cells, so GDAL does the work. The
// output is staged, so it appears whole or not at all.
void colour_relief(const ReliefRequest& request, Warnings& warnings, const Progress& progress);

}  // namespace clino
