#include "io/zones/layers.hpp"

#include "core/text.hpp"
#include "gdal/session.hpp"
#include "geo/crs.hpp"
#include "io/input/subdataset.hpp"

namespace clino {
namespace {

// Appends the polygons of any shape, curved or nested.
void add_polygons(OGRGeometryH shape, std::vector<Polygon>& polygons) {
  if (shape == nullptr) return;
  if (OGR_G_HasCurveGeometry(shape, FALSE) != 0) {
    return add_polygons(Shape(OGR_G_GetLinearGeometry(shape, 0, nullptr)).get(), polygons);
  }
  const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(shape));
  if (type == wkbMultiPolygon || type == wkbGeometryCollection) {
    for (int k = 0; k < OGR_G_GetGeometryCount(shape); ++k)
      add_polygons(OGR_G_GetGeometryRef(shape, k), polygons);
  }
  if (type != wkbPolygon) return;
  Polygon& polygon = polygons.emplace_back(OGR_G_GetGeometryCount(shape));
  for (int k = 0; k < std::ssize(polygon); ++k) {
    OGRGeometryH ring = OGR_G_GetGeometryRef(shape, k);
    for (int point = 0; point < OGR_G_GetPointCount(ring); ++point) {
      polygon[k].push_back({OGR_G_GetX(ring, point), OGR_G_GetY(ring, point)});
    }
  }
}

// A layer of any kind of shape may hold none.
bool has_polygons(OGRLayerH layer) {
  const OGRwkbGeometryType type = wkbFlatten(OGR_GT_GetLinear(OGR_L_GetGeomType(layer)));
  if (type != wkbPolygon && type != wkbMultiPolygon && type != wkbGeometryCollection &&
      type != wkbUnknown)
    return false;
  bool found = false;
  for (Feature feature; !found && (feature = Feature(OGR_L_GetNextFeature(layer)));)
    found = !polygons_of(feature.get()).empty();
  OGR_L_ResetReading(layer);
  return found;
}

}  // namespace

Dataset open_shapes(const std::string& path) {
  const GdalLog unheard;
  Dataset dataset(
      GDALOpenEx(name_for_gdal(path).c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
  for (int k = 0; dataset && k < GDALDatasetGetLayerCount(dataset.get()); ++k) {
    if (OGR_L_GetGeomType(GDALDatasetGetLayer(dataset.get(), k)) != wkbNone) return dataset;
  }
  return nullptr;
}

std::vector<InputFile> files_of_shapes(GDALDatasetH dataset, const std::string& path) {
  std::vector<std::string> names = take_strings(GDALGetFileList(dataset));
  names.push_back(path);
  std::vector<InputFile> files;
  for (const std::string& name : names) {
    const std::string remote = remote_file_in(name);
    files.push_back(remote.empty() ? input_file(file_on_disk(name)) : InputFile{remote});
  }
  return files;
}

std::vector<Polygon> polygons_of(OGRFeatureH feature) {
  std::vector<Polygon> polygons;
  add_polygons(OGR_F_GetGeometryRef(feature), polygons);
  return polygons;
}

OGRLayerH polygon_layer(GDALDatasetH dataset, const std::string& path, Warnings& warnings) {
  std::vector<OGRLayerH> layers;
  for (int k = 0; k < GDALDatasetGetLayerCount(dataset) && layers.size() < 2; ++k) {
    if (OGRLayerH layer = GDALDatasetGetLayer(dataset, k); has_polygons(layer))
      layers.push_back(layer);
  }
  if (layers.empty()) throw InputError(fmt::format("{} has no polygons.", path));
  if (layers.size() > 1) {
    warnings.add(fmt::format("{} has several layers of polygons; the first, {}, is used.", path,
                             text_of(OGR_L_GetName(layers.front()))));
  }
  return layers.front();
}

OGRSpatialReferenceH crs_of_layer(OGRLayerH layer, const Georeference& dem, const std::string& path,
                                  Warnings& warnings) {
  OGRSpatialReferenceH crs = unless_stand_in(OGR_L_GetSpatialRef(layer));
  if (crs != nullptr && OSRIsLocal(crs) != 0) crs = nullptr;
  // GDAL calls a GeoJSON file with no CRS WGS 84, whatever its coordinates are.
  if (OGREnvelope bounds;
      crs != nullptr && OSRIsGeographic(crs) != 0 &&
      OGR_L_GetExtent(layer, &bounds, TRUE) == OGRERR_NONE &&
      std::max({-bounds.MinX, bounds.MaxX, -4 * bounds.MinY, 4 * bounds.MaxY}) > 1000) {
    crs = nullptr;
  }
  if ((crs == nullptr) != dem.crs.empty()) {
    warnings.add(
        fmt::format("Only one of {} and the DEM has a CRS, so both are taken to be in it.", path));
  }
  return crs;
}

}  // namespace clino
