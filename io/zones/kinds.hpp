#pragma once

#include "gdal/calls.hpp"
#include "geo/zones/vicinity.hpp"
#include "io/zones/layers.hpp"
#include "io/zones/open_zones.hpp"

namespace clino {

// The zones' shapes after reading and dissolving, kept so that the other grids of a mixed set need
// not read them again.
struct KeptShapes {
  struct Zone {
    ZoneId id;
    int dimension;
    Shapes shapes;
    Vicinity vicinity;
  };
  Crs crs;  // null if the shapes are taken to be in each grid's CRS
  std::vector<Zone> zones;
};

// Reads zones from a vector dataset and places them on the grid. Also fills `kept`, unless it is
// null. Throws InputError if the DEM has no georeference, or the layer or field cannot be chosen.
std::unique_ptr<Zones> read_vector_zones(GDALDatasetH dataset, const Questions& questions,
                                         const ZoneGrid& grid, Warnings& warnings,
                                         const Progress& keep_going, KeptShapes* kept);

// Places previously read shapes on another grid. Shapes that are far from the grid are skipped.
std::unique_ptr<Zones> place_kept_shapes(const KeptShapes& kept, const Questions& questions,
                                         const ZoneGrid& grid, const Progress& keep_going);

// Returns zones whose IDs are a raster's cell values. Throws InputError unless the raster is on the
// DEM's grid.
std::unique_ptr<Zones> make_raster_zones(GDALDatasetH dataset, const std::string& path,
                                         const Georeference& dem);

}  // namespace clino
