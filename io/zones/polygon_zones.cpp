#include <ogr_api.h>

#include "clino/errors.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/zones/outlines.hpp"
#include "geo/zones/placer.hpp"
#include "io/zones/kinds.hpp"
#include "io/zones/layers.hpp"

namespace clino {
namespace {

struct PolygonZones final : Zones {
  explicit PolygonZones(Size raster) : outlines(raster) {}

  void cover(const Rect& window, Tally& tally) override {
    outlines.for_each_run(window, [&](ZoneId zone, Index y, Index begin, Index end) {
      tally.cover(zone, y, begin, end);
    });
  }
  [[nodiscard]] std::vector<ZoneName> list(std::vector<ZoneId> /*met*/) const override {
    return names;
  }

  Outlines outlines;
  std::vector<ZoneName> names;
};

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
  std::string text = OGR_F_GetFieldAsString(feature, field);
  if (type == OFTReal) {  // GDAL prints 15 digits, which do not tell every two numbers apart
    const double value = OGR_F_GetFieldAsDouble(feature, field);
    const bool single = OGR_Fld_GetSubType(OGR_F_GetFieldDefnRef(feature, field)) == OFSTFloat32;
    const double printed = CPLAtof(text.c_str());
    if (single ? static_cast<float>(printed) != static_cast<float>(value) : printed != value)
      text = shortest(value);
  }
  return {0, text, false};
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
  const Placer placer(crs_of_layer(layer, dem, path, warnings), dem, path);
  OGR_L_ResetReading(layer);

  auto zones = std::make_unique<PolygonZones>(dem.size);
  std::unordered_map<std::string, ZoneId> ids;
  Index left_out = 0;
  for (Index count = 0; const Feature feature{OGR_L_GetNextFeature(layer)}; ++count) {
    if (count % 1024 == 0) report(keep_going, 0);
    ZoneName name = name_of_zone(feature.get(), field);
    // Without a field, each feature is a zone, even if another has its ID.
    const ZoneId next = std::ssize(zones->names);
    const ZoneId id = name.id = field < 0 ? next : ids.try_emplace(name.text, next).first->second;
    if (id == next) zones->names.push_back(std::move(name));

    bool placed = false;
    for (const Polygon& polygon : polygons_of(feature.get())) {
      const auto parts = placer.place(polygon);
      placed |= parts.has_value();
      for (std::size_t k = 0; parts && k < parts->size(); ++k) zones->outlines.add(id, (*parts)[k]);
    }
    if (!placed) ++left_out;
  }
  if (left_out > 0) {
    warnings.add(fmt::format("{} has {}{} with no polygon in the DEM's CRS, which cover no cell.",
                             path, left_out, left_out == 1 ? " feature" : " features"));
  }
  zones->outlines.finish();
  return zones;
}

}  // namespace clino
