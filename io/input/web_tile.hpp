#pragma once

// Tiles of a web map, which say where they lie only by their paths: zoom/x/y.png.

#include <optional>
#include <string>

#include "geo/georeference.hpp"

namespace clino {

struct WebTile {
  std::string root;  // the folder above the zooms
  int zoom;
  Index x;
  Index y;
};

// Nothing unless the path ends as such a tile's does.
std::optional<WebTile> web_tile_at(const std::string& path);

// In Web Mercator. Rows count from the north, unless the root has the description of a TMS.
Georeference place_of(const WebTile& tile, Size size);

}  // namespace clino
