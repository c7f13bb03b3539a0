#pragma once

#include "core/totals/zones.hpp"
#include "geo/route.hpp"
#include "io/input/dem.hpp"
#include "io/zones/shape_source.hpp"

namespace clino {

// A feature's lines, laid over a DEM. Parts that follow on from each other are one route.
struct PlacedLine {
  ZoneName name;
  std::vector<Route> routes;
};

struct PlacedLines {
  std::vector<PlacedLine> all;  // one for each feature, in order
  std::vector<InputFile> files;
  double columns_in_a_turn = 0;  // see LinePlacer
};

// Throws InputError if the file has no lines, or if they cannot be laid over the DEM.
PlacedLines read_lines(const ShapeSource& source, const Dem& dem, Warnings& warnings,
                       const Progress& keep_going);

}  // namespace clino
