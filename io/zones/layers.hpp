#pragma once

// Opens vector files and reads their shapes.

#include <ogr_api.h>

#include "gdal/calls.hpp"
#include "geo/zones/placer.hpp"
#include "io/input_files.hpp"
#include "io/zones/shape_source.hpp"

namespace clino {

using Feature = std::unique_ptr<std::remove_pointer_t<OGRFeatureH>, Closer<OGR_F_Destroy>>;
using Shape = std::unique_ptr<std::remove_pointer_t<OGRGeometryH>, Closer<OGR_G_DestroyGeometry>>;

// Opens a vector file that has shapes, or a table with coordinate columns. Returns null for any
// other file, and logs nothing. Throws InputError if such a table has a bad row.
Dataset open_shapes(const std::string& path);

// Returns all the files that make up the dataset.
std::vector<InputFile> files_of_shapes(GDALDatasetH dataset, const std::string& path);

// Returns the layer called `name`. If `name` is empty, returns the layer that has polygons; for
// zones, it falls back to the layer with lines, and then to the layer with points. For grades, it
// is the layer that has lines. Throws InputError if no layer qualifies, or if several do.
OGRLayerH chosen_layer(GDALDatasetH dataset, const std::string& path, const std::string& name,
                       LayerUse use);

// Returns the layer's CRS, or null if its coordinates are to be taken as in the DEM's CRS. Throws
// InputError if the CRS is geographic but the coordinates cannot be degrees (JSON gives null).
OGRSpatialReferenceH crs_of_layer(GDALDatasetH dataset, OGRLayerH layer, const Georeference& dem,
                                  const std::string& path, Warnings& warnings);

// The shapes of one feature. Outer rings run anticlockwise, and holes clockwise.
struct Shapes {
  std::vector<Polygon> polygons;
  std::vector<Ring> lines;
  std::vector<MapPoint> points;

  // Returns the highest dimension of any shape, or -1 if there are no shapes.
  [[nodiscard]] int dimension() const {
    return !polygons.empty() ? 2 : !lines.empty() ? 1 : !points.empty() ? 0 : -1;
  }
};

Shapes shapes_of(OGRFeatureH feature);

std::vector<std::string> fields_of(OGRLayerH layer);

}  // namespace clino
