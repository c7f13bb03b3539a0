#pragma once

#include "gdal/calls.hpp"
#include "geo/zones/vicinity.hpp"
#include "io/zones/layers.hpp"
#include "io/zones/open_zones.hpp"

namespace clino {

// The zones' shapes as they were read and dissolved, so that other grids need not read them again.
struct KeptShapes {
  struct Zone {
    ZoneId id;
    int dimension;
    Shapes shapes;
    Vicinity vicinity;
  };
  Crs crs;  // null if they are in each grid's own
  std::vector<Zone> zones;
};

// It also fills `kept`, unless that is null.
std::unique_ptr<Zones> read_vector_zones(GDALDatasetH dataset, const Questions& questions,
                                         const ZoneGrid& grid, Warnings& warnings,
                                         const Progress& keep_going, KeptShapes* kept);

// Only those near the grid are placed on it.
std::unique_ptr<Zones> place_kept_shapes(const KeptShapes& kept, const Questions& questions,
                                         const ZoneGrid& grid, const Progress& keep_going);

std::unique_ptr<Zones> make_raster_zones(GDALDatasetH dataset, const std::string& path,
                                         const Georeference& dem);

}  // namespace clino
