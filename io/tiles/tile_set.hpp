#pragma once

#include <string>
#include <vector>

#include "io/input/dem.hpp"
#include "io/input/stated_heights.hpp"

namespace clino {

// A band whose values are heights or its nodata, and nothing more.
struct RawBand {
  std::string type;  // GDAL's name for it; empty for text
  std::optional<double> nodata;
};

struct Tile {
  std::string path;
  Rect area;  // of the set
  GeoTransform transform{};
  SourceLayout layout;
  double scale = 1;  // from its stored values to the set's
  double offset = 0;
  std::string stamp;  // changes when any of its files does, or how they are read
  std::vector<InputFile> files;
  std::optional<RawBand> raw;
};

// Rasters on one grid, as one raster over their bounding box. It holds no open file.
struct TileSet {
  std::string name;
  Georeference place;
  std::vector<Tile> tiles;  // where they overlap, the last that has a height wins
  StatedHeights heights;
  bool is_double = false;
  std::string unlike_the_first;  // for a later grid of a mixed set: how two of their tiles differ
  bool has_another_crs = false;  // than the first grid

  std::vector<InputFile> files;
  std::vector<std::string> unopened;  // for each tile that would not open, the reason
};

// Opens each tile once, and gives a set for each CRS and cell size. The first has all the files and
// the unopened tiles. Throws InputError if two tiles cannot go together, or if none opens.
std::vector<TileSet> survey_tiles(const Input& input, const OpenOptions& how);

// Everything but the source, settled once for the whole set.
Dem resolve_dem(const TileSet& set, const OpenOptions& how);

}  // namespace clino
