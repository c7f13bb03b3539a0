#include <ogr_api.h>

#include <numbers>

#include "clino/errors.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/zones/outlines.hpp"
#include "io/zones/kinds.hpp"

namespace clino {
namespace {

using Feature = std::unique_ptr<std::remove_pointer_t<OGRFeatureH>, Closer<OGR_F_Destroy>>;
using Shape = std::unique_ptr<std::remove_pointer_t<OGRGeometryH>, Closer<OGR_G_DestroyGeometry>>;

struct PolygonZones final : Zones {
  explicit PolygonZones(Size raster) : outlines(raster) {}

  void cover(const Rect& window, Tally& tally) override { outlines.cover(window, tally); }
  [[nodiscard]] std::vector<ZoneName> list(std::vector<ZoneId> /*met*/) const override {
    return names;
  }

  Outlines outlines;
  std::vector<ZoneName> names;
};

// Takes shapes from their layer's CRS to the DEM's columns and rows.
class Placer {
 public:
  Placer(OGRSpatialReferenceH from, const Georeference& dem, const std::string& path,
         Warnings& warnings)
      : transform_(dem.transform.value()), to_cells_(steps_of(transform_).inverse()) {
    const Crs to = dem.crs.empty() ? nullptr : parse_crs(dem.crs);
    if (to && OSRIsGeographic(to.get()) != 0) {
      const double turn = 2 * std::numbers::pi / OSRGetAngularUnits(to.get(), nullptr);
      shifts_ = {0, -turn, turn};  // the DEM's longitudes may run from 0 to 360
    }
    if (from != nullptr && OSRIsLocal(from) != 0) from = nullptr;
    if ((from == nullptr) != (to == nullptr)) {
      warnings.add(fmt::format(
          "Only one of {} and the DEM has a CRS, so both are taken to be in it.", path));
    }
    if (from == nullptr || !to || OSRIsSame(from, to.get()) != 0) return;

    const GdalLog log;
    reproject_.reset(OCTNewCoordinateTransformation(from, to.get()));
    log.require<InputError>(reproject_ != nullptr,
                            fmt::format("{} cannot be reprojected to the DEM's CRS", path));
    // About a kilometre: over that, a straight edge bends by a few centimetres.
    const auto unit = linear_unit(from);
    longest_edge_ = unit ? 1000 / unit->metres : 0.01;
  }

  // False if it has no place in the DEM's CRS.
  bool reproject(OGRGeometryH shape) const {
    const GdalLog unheard;
    if (reproject_) {
      OGREnvelope bounds;
      OGR_G_GetEnvelope(shape, &bounds);
      // Metres that are labelled as degrees would be cut into millions of pieces.
      const double size = std::max(bounds.MaxX - bounds.MinX, bounds.MaxY - bounds.MinY);
      OGR_G_Segmentize(shape, std::max(longest_edge_, size / 2000));
    }
    return !reproject_ || OGR_G_Transform(shape, reproject_.get()) == OGRERR_NONE;
  }

  // Returns whether the shape has any polygon in it.
  bool add(OGRGeometryH shape, ZoneId zone, Outlines& outlines) const {
    const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(shape));
    if (type == wkbMultiPolygon || type == wkbGeometryCollection) {
      bool any = false;
      for (int k = 0; k < OGR_G_GetGeometryCount(shape); ++k) {
        any |= add(OGR_G_GetGeometryRef(shape, k), zone, outlines);
      }
      return any;
    }
    if (type != wkbPolygon) return false;
    for (const double shift : shifts_) {
      std::vector<Ring> rings(OGR_G_GetGeometryCount(shape));
      for (int k = 0; k < std::ssize(rings); ++k) {
        OGRGeometryH ring = OGR_G_GetGeometryRef(shape, k);
        for (int point = 0; point < OGR_G_GetPointCount(ring); ++point) {
          const double x = OGR_G_GetX(ring, point) + shift - transform_[0];
          const double y = OGR_G_GetY(ring, point) - transform_[3];
          if (!(std::abs(x) + std::abs(y) < 1e100)) return false;
          rings[k].push_back(
              {to_cells_.a * x + to_cells_.b * y, to_cells_.c * x + to_cells_.d * y});
        }
      }
      outlines.add(zone, rings);
    }
    return true;
  }

 private:
  GeoTransform transform_;
  Matrix to_cells_;
  std::vector<double> shifts_{0};
  CrsTransform reproject_;
  double longest_edge_ = 0;
};

OGRLayerH polygon_layer(GDALDatasetH dataset, const std::string& path, Warnings& warnings) {
  std::vector<OGRLayerH> layers;
  for (int k = 0; k < GDALDatasetGetLayerCount(dataset); ++k) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset, k);
    const OGRwkbGeometryType type = wkbFlatten(OGR_GT_GetLinear(OGR_L_GetGeomType(layer)));
    if (type == wkbPolygon || type == wkbMultiPolygon || type == wkbGeometryCollection ||
        type == wkbUnknown) {
      layers.push_back(layer);
    }
  }
  if (layers.empty())
    throw InputError(fmt::format("{} has no polygons, which --zones needs.", path));
  if (layers.size() > 1) {
    warnings.add(fmt::format("{} has several layers; the zones are those of the first, {}.", path,
                             text_of(OGR_L_GetName(layers.front()))));
  }
  return layers.front();
}

// -1 for the feature ID.
int field_index(OGRLayerH layer, const Questions& questions) {
  const std::string& name = questions.zone_field;
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
  const int index = name.empty() ? -1 : OGR_FD_GetFieldIndex(fields, name.c_str());
  if (index >= 0 || name.empty() || name == text_of(OGR_L_GetFIDColumn(layer))) return index;
  std::vector<std::string> names(OGR_FD_GetFieldCount(fields));
  for (int k = 0; k < std::ssize(names); ++k) {
    names[k] = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, k));
  }
  throw InputError(fmt::format(
      "{} has no field {}{}.", questions.zones, name,
      names.empty() ? "; leave out --zone-field" : "; give --zone-field one of " + joined(names)));
}

ZoneName name_of_zone(OGRFeatureH feature, int field) {
  if (field < 0) return {0, std::to_string(OGR_F_GetFID(feature)), true};
  if (OGR_F_IsFieldSetAndNotNull(feature, field) == 0) return {0, "", false};
  const OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, field));
  if (type == OFTInteger || type == OFTInteger64) {
    return {0, std::to_string(OGR_F_GetFieldAsInteger64(feature, field)), true};
  }
  return {0, OGR_F_GetFieldAsString(feature, field), false};
}

}  // namespace

std::unique_ptr<Zones> read_polygon_zones(GDALDatasetH dataset, const Questions& questions,
                                          const Georeference& dem, Warnings& warnings,
                                          const Progress& keep_going) {
  const std::string& path = questions.zones;
  if (!dem.transform || !(std::abs(steps_of(*dem.transform).determinant()) > 0)) {
    throw InputError(
        fmt::format("The DEM does not say where it lies, so {} cannot be laid over it; give "
                    "--zones a raster of the same size.",
                    path));
  }
  OGRLayerH layer = polygon_layer(dataset, path, warnings);
  const int field = field_index(layer, questions);
  const Placer placer(OGR_L_GetSpatialRef(layer), dem, path, warnings);

  auto zones = std::make_unique<PolygonZones>(dem.size);
  std::unordered_map<std::string, ZoneId> ids;
  Index left_out = 0;
  for (Index count = 0; const Feature feature{OGR_L_GetNextFeature(layer)}; ++count) {
    if (count % 1024 == 0) report(keep_going, 0);
    ZoneName name = name_of_zone(feature.get(), field);
    const auto [entry, is_new] = ids.try_emplace(name.text, ids.size());
    name.id = entry->second;
    if (is_new) zones->names.push_back(std::move(name));

    OGRGeometryH stored = OGR_F_GetGeometryRef(feature.get());
    const Shape shape(stored != nullptr ? OGR_G_GetLinearGeometry(stored, 0, nullptr) : nullptr);
    if (!shape || !placer.reproject(shape.get()) ||
        !placer.add(shape.get(), entry->second, zones->outlines)) {
      ++left_out;
    }
  }
  if (ids.empty()) throw InputError(fmt::format("{} has no polygons, which --zones needs.", path));
  if (left_out > 0) {
    warnings.add(fmt::format("{} has {}{} with no polygon in the DEM's CRS, which cover no cell.",
                             path, left_out, left_out == 1 ? " feature" : " features"));
  }
  zones->outlines.finish();
  return zones;
}

}  // namespace clino
