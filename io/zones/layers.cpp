#include "io/zones/layers.hpp"

#include <array>
#include "core/text.hpp"
#include "gdal/session.hpp"
#include "geo/crs.hpp"
#include "geo/matrix.hpp"
#include "io/input/subdataset.hpp"
#include "io/output/table.hpp"
#include "io/zones/table_of_points.hpp"

namespace clino {
namespace {

Ring points_of(OGRGeometryH shape) {
  Ring points(OGR_G_GetPointCount(shape));
  if (!points.empty())
    OGR_G_GetPoints(shape, &points[0].x, sizeof(MapPoint), &points[0].y, sizeof(MapPoint), nullptr,
                    0);
  return points;
}

// Adds a geometry to `shapes`. Curves are approximated by lines, and collections are flattened.
void add_shape(OGRGeometryH shape, Shapes& shapes) {
  if (shape == nullptr || OGR_G_IsEmpty(shape) != 0) return;
  if (OGR_G_HasCurveGeometry(shape, FALSE) != 0) {
    return add_shape(Shape(OGR_G_GetLinearGeometry(shape, 0, nullptr)).get(), shapes);
  }
  const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(shape));
  if (type == wkbPoint) return shapes.points.push_back(points_of(shape).at(0));
  if (type == wkbLineString) return shapes.lines.push_back(points_of(shape));
  const bool is_polygon = type == wkbPolygon || type == wkbTriangle;
  if (is_polygon) shapes.polygons.emplace_back();
  for (int k = 0; k < OGR_G_GetGeometryCount(shape); ++k) {
    OGRGeometryH part = OGR_G_GetGeometryRef(shape, k);
    if (!is_polygon) {
      add_shape(part, shapes);
      continue;
    }
    Ring& ring = shapes.polygons.back().emplace_back(points_of(part));
    if ((signed_area(ring) > 0) != (k == 0)) std::ranges::reverse(ring);
  }
}

// Returns the highest dimension among the layer's shapes, or -1 if it has none. Polygons are
// ignored if `wanted` is 1. The declared type is not enough: a typed layer may be empty, and an
// untyped layer may hold any kind of shape.
int dimension_of(OGRLayerH layer, int wanted) {
  const OGRwkbGeometryType type = wkbFlatten(OGR_L_GetGeomType(layer));
  const int enough = type == wkbNone                                       ? -1
                     : type == wkbUnknown || type == wkbGeometryCollection ? wanted
                                                                           : 0;
  int highest = -1;
  for (Feature feature; highest < enough && (feature = Feature(OGR_L_GetNextFeature(layer)));) {
    Shapes shapes = shapes_of(feature.get());
    if (wanted < 2) shapes.polygons.clear();
    highest = std::max(highest, shapes.dimension());
  }
  OGR_L_ResetReading(layer);
  return highest;
}

// Whether the layer has shapes, and none of them could be in longitude and latitude.
bool has_only_map_coordinates(OGRLayerH layer) {
  bool any = false;
  OGR_L_ResetReading(layer);
  while (const Feature feature{OGR_L_GetNextFeature(layer)}) {
    OGRGeometryH shape = OGR_F_GetGeometryRef(feature.get());
    if (shape == nullptr || OGR_G_IsEmpty(shape) != 0) continue;
    OGREnvelope bounds;
    OGR_G_GetEnvelope(shape, &bounds);
    if (std::max({-bounds.MinX, bounds.MaxX, -4 * bounds.MinY, 4 * bounds.MaxY}) <= 1000)
      return false;
    any = true;
  }
  return any;
}

// Whether the layer's bounds overlap the raster, if its coordinates are taken as the raster's.
bool meets(OGRLayerH layer, const Georeference& raster) {
  OGREnvelope box;
  if (!raster.transform || OGR_L_GetExtent(layer, &box, TRUE) != OGRERR_NONE) return false;
  Ring corners;
  for (const double x : {box.MinX, box.MaxX}) {
    for (const double y : {box.MinY, box.MaxY})
      corners.push_back(cell_point(*raster.transform, {x, y}));
  }
  return meets(bounds_of(corners), raster.size);
}

}  // namespace

Dataset open_shapes(const std::string& path) {
  // GDAL would reformat a GeoJSON string that looks like a date, which could merge distinct zones.
  const ThreadSetting as_written("OGR_GEOJSON_DATE_AS_STRING", "YES");
  const GdalLog suppressed;
  // Asking every driver about a file takes longer than the statistics of a small shape.
  constexpr std::array<const char*, 2> geojson{"GeoJSON", nullptr};
  Dataset dataset(GDALOpenEx(name_for_gdal(path).c_str(), GDAL_OF_VECTOR,
                             path.starts_with(memory_folder_prefix) ? geojson.data() : nullptr,
                             nullptr, nullptr));
  for (int k = 0; dataset && k < GDALDatasetGetLayerCount(dataset.get()); ++k) {
    if (OGR_L_GetGeomType(GDALDatasetGetLayer(dataset.get(), k)) != wkbNone) return dataset;
  }
  return points_in_table(path, dataset.get());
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

Shapes shapes_of(OGRFeatureH feature) {
  Shapes shapes;
  add_shape(OGR_F_GetGeometryRef(feature), shapes);
  return shapes;
}

std::vector<std::string> fields_of(OGRLayerH layer) {
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
  std::vector<std::string> names(OGR_FD_GetFieldCount(fields));
  for (int k = 0; k < std::ssize(names); ++k)
    names[k] = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, k));
  return names;
}

OGRLayerH chosen_layer(GDALDatasetH dataset, const std::string& path, const std::string& name,
                       LayerUse use) {
  const bool any_shape = use == LayerUse::zones;
  const char* option = any_shape               ? "--zone-layer"
                       : use == LayerUse::clip ? "--clip-layer"
                                               : "--line-layer";
  const int highest = use == LayerUse::lines ? 1 : 2;
  std::vector<std::string> names;
  std::array<std::vector<OGRLayerH>, 3> by_dimension;
  for (int k = 0; k < GDALDatasetGetLayerCount(dataset); ++k) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset, k);
    if (names.emplace_back(text_of(OGR_L_GetName(layer))) != name && !name.empty()) continue;
    if (const int dimension = dimension_of(layer, highest); dimension >= 0)
      by_dimension.at(dimension).push_back(layer);
  }
  if (!name.empty() && std::ranges::count(names, name) == 0)
    throw InputError(
        fmt::format("{} has no layer {}; give {} one of {}.", path, name, option, joined(names)));
  constexpr std::array kinds{"points", "lines", "polygons"};
  for (int dimension = highest; dimension >= (any_shape ? 0 : highest); --dimension) {
    std::vector<OGRLayerH>& layers = by_dimension.at(dimension);
    // A report written into the zones' file has the same shapes. Such layers are ignored, so that
    // running the same command again does not fail with several layers to choose from.
    const auto is_report = [](OGRLayerH layer) { return has_report_columns(fields_of(layer)); };
    if (!std::ranges::all_of(layers, is_report)) std::erase_if(layers, is_report);

    if (layers.size() > 1) {
      names.clear();
      for (OGRLayerH layer : layers) names.push_back(text_of(OGR_L_GetName(layer)));
      throw InputError(fmt::format("{} has several layers of {}; give {} one of {}.", path,
                                   kinds.at(dimension), option, joined(names)));
    }
    if (!layers.empty()) return layers.front();
  }
  throw InputError(fmt::format("{} has no {}{}.", path, kinds.at(highest),
                               any_shape ? ", lines or points" : ""));
}

OGRSpatialReferenceH crs_of_layer(GDALDatasetH dataset, OGRLayerH layer, const Georeference& dem,
                                  const std::string& path, Warnings& warnings) {
  OGRSpatialReferenceH crs = unless_placeholder(OGR_L_GetSpatialRef(layer));
  // Python gives this name to GeoJSON that states no CRS. By its standard it is in degrees, but
  // rasterio and its kin take it to be in the raster's CRS.
  if (text_of(OGR_L_GetName(layer)) == "in degrees, or as the DEM" &&
      (dem.crs.empty() || has_only_map_coordinates(layer) || meets(layer, dem)))
    return nullptr;
  if (crs != nullptr && OSRIsLocal(crs) != 0) {
    // Python gives this name for shapes that cannot state a CRS, such as Shapely's.
    if (text_of(OSRGetName(crs)) == "that of the DEM") return nullptr;
    crs = nullptr;
  }
  // GDAL reports WGS 84 for a GeoJSON file with no CRS, whatever its coordinates are.
  if (crs != nullptr && OSRIsGeographic(crs) != 0 && has_only_map_coordinates(layer)) {
    if (!contains(driver_of(dataset), "JSON")) {
      throw InputError(
          fmt::format("{} has a lat/lon CRS, but none of its coordinates can be degrees; give it "
                      "its real CRS, as with ogr2ogr -a_srs.",
                      path));
    }
    crs = nullptr;
  }
  if ((crs == nullptr) != dem.crs.empty()) {
    warnings.add(
        crs == nullptr
            ? fmt::format("{} has no CRS, so its coordinates are taken to be in the DEM's.", path)
            : fmt::format(
                  "The DEM has no CRS, so it is taken to be in that of {}; --crs gives another.",
                  path));
  }
  return crs;
}

}  // namespace clino
