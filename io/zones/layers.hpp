#pragma once

// The shapes in a vector file.

#include <ogr_api.h>

#include "gdal/calls.hpp"
#include "geo/zones/placer.hpp"
#include "io/input_files.hpp"

namespace clino {

using Feature = std::unique_ptr<std::remove_pointer_t<OGRFeatureH>, Closer<OGR_F_Destroy>>;
using Shape = std::unique_ptr<std::remove_pointer_t<OGRGeometryH>, Closer<OGR_G_DestroyGeometry>>;

// Null, with no complaint, unless it has shapes or is a table with columns of coordinates. Throws
// InputError if such a table has a bad row.
Dataset open_shapes(const std::string& path);

// All that are behind it.
std::vector<InputFile> files_of_shapes(GDALDatasetH dataset, const std::string& path);

enum class LayerUse { zones, clip };

// The one of that name, if there is a name. Else the one with polygons; or failing that, for zones,
// the one with lines, or with points. Throws InputError if there is none, or more than one.
OGRLayerH chosen_layer(GDALDatasetH dataset, const std::string& path, const std::string& name,
                       LayerUse use);

// Null if the layer is to be taken as the DEM's.
OGRSpatialReferenceH crs_of_layer(GDALDatasetH dataset, OGRLayerH layer, const Georeference& dem,
                                  const std::string& path, Warnings& warnings);

// A feature's. Outer rings run anticlockwise, and holes clockwise.
struct Shapes {
  std::vector<Polygon> polygons;
  std::vector<Ring> lines;
  std::vector<MapPoint> points;

  // The highest; -1 if there are none.
  [[nodiscard]] int dimension() const {
    return !polygons.empty() ? 2 : !lines.empty() ? 1 : !points.empty() ? 0 : -1;
  }
};

Shapes shapes_of(OGRFeatureH feature);

std::vector<std::string> fields_of(OGRLayerH layer);

}  // namespace clino
