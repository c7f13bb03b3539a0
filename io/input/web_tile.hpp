#pragma once

// Tiles of a web map, which are georeferenced only by their paths: zoom/x/y.png.

#include <optional>
#include <string>

#include "geo/georeference.hpp"

namespace clino {

struct WebTile {
  std::string root;  // the folder that holds the zoom levels
  int zoom;
  Index x;
  Index y;
};

// Parses a path that ends in zoom/x/y. Returns nullopt for any other path.
std::optional<WebTile> web_tile_at(const std::string& path);

// The tile's georeference in Web Mercator. Tile rows count from the north (XYZ), or from the south
// (TMS) if the root folder has a tilemapresource.xml.
Georeference place_of(const WebTile& tile, Size size);

}  // namespace clino
