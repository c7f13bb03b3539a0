#pragma once

#include <string>
#include <vector>

#include "io/input/dem.hpp"
#include "io/input/stated_unit.hpp"

namespace clino {

struct Tile {
  std::string path;
  Rect area;  // of the set
  GeoTransform transform{};
  SourceLayout layout;
  double scale = 1;  // from its stored values to the set's
  double offset = 0;
  std::string stamp;  // changes when any of its files does
};

// Rasters on one grid, as one raster over their bounding box. It holds no open file.
struct TileSet {
  std::string name;
  Georeference place;
  std::vector<Tile> tiles;  // where they overlap, the last that has a height wins
  std::vector<StatedUnit> units;
  double band_scale = 1;
  bool wide = false;

  std::vector<std::string> files;     // on disk
  std::vector<std::string> unopened;  // for each tile that would not open, the reason
};

// Opens each tile once. Throws InputError if two do not fit together, or if none opens.
TileSet survey_tiles(const Input& input, const OpenOptions& how);

// Everything but the source, settled once for the whole set.
Dem settle_dem(const TileSet& set, const OpenOptions& how);

}  // namespace clino
