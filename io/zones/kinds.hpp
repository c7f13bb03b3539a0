#pragma once

#include "gdal/calls.hpp"
#include "io/zones/open_zones.hpp"

namespace clino {

std::unique_ptr<Zones> read_vector_zones(GDALDatasetH dataset, const Questions& questions,
                                         const ZoneGrid& grid, Warnings& warnings,
                                         const Progress& keep_going);

std::unique_ptr<Zones> make_raster_zones(GDALDatasetH dataset, const std::string& path,
                                         const Georeference& dem);

}  // namespace clino
