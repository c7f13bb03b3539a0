#pragma once

#include <string>
#include <vector>

#include "io/input/dem.hpp"
#include "io/input/stated_heights.hpp"

namespace clino {

// Describes a band whose stored values are plain heights or nodata, with no scale, offset or mask.
struct RawBand {
  std::string type;  // GDAL's name for the data type; empty for a text grid
  std::optional<double> nodata;
};

struct Tile {
  std::string path;
  Rect area;  // in the set's columns and rows
  GeoTransform transform{};
  SourceLayout layout;
  double scale = 1;  // from the tile's stored values to the set's
  double offset = 0;
  std::string stamp;  // sizes and modification times of its files, to detect a change
  std::vector<InputFile> files;
  std::optional<RawBand> raw;
};

// Rasters on one grid, treated as a single raster over their bounding box. It holds no open file.
struct TileSet {
  std::string name;
  Georeference place;
  std::vector<Tile> tiles;  // where they overlap, the last that has a height wins
  StatedHeights heights;
  bool is_double = false;
  // For a later grid of a mixed set, a clause saying how one of its tiles differs from the first
  // grid.
  std::string difference_from_first_grid;
  bool has_another_crs = false;  // its CRS differs from the first grid's

  std::vector<InputFile> files;
  std::vector<std::string> unopened;  // the error message of each tile that failed to open
};

// Opens each tile once, and returns one set for each combination of CRS and cell size. The first
// set holds `files` and `unopened` for all the sets. Throws InputError if two tiles are
// incompatible, or if no tile opens.
std::vector<TileSet> survey_tiles(const Input& input, const OpenOptions& how);

// Resolves every part of the Dem except its source, once for the whole set.
Dem resolve_dem(const TileSet& set, const OpenOptions& how);

}  // namespace clino
