// Zones of polygons, lines and points.

#include <map>

#include "clino/errors.hpp"
#include "core/halo.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/zones/coverage.hpp"
#include "geo/zones/dissolve.hpp"
#include "geo/zones/line_placer.hpp"
#include "geo/zones/outlines.hpp"
#include "geo/zones/ruler.hpp"
#include "io/zones/kinds.hpp"
#include "io/zones/naming.hpp"

namespace clino {
namespace {

struct VectorZones final : Zones {
  VectorZones(Size raster, Coverage coverage)
      : by_centres(raster), by_shares(raster, coverage == Coverage::touched) {}

  void cover(const Rect& window, Tally& tally) override {
    by_centres.for_each_run(window, [&](ZoneId zone, Index y, Index begin, Index end) {
      tally.cover(zone, y, begin, end);
    });
    by_shares.cover(window, tally);
  }
  [[nodiscard]] bool take_parts() const override { return true; }
  [[nodiscard]] std::optional<std::vector<Rect>> occupied() const override { return places; }
  [[nodiscard]] Index count() const override { return std::ssize(names); }
  [[nodiscard]] std::vector<ZoneName> list(std::vector<ZoneId> /*met*/) const override {
    return names;
  }

  Outlines by_centres;
  CellShares by_shares;
  std::vector<ZoneName> names;
  std::vector<Rect> places;
};

// Places features on the DEM's grid, and measures their areas or lengths.
class ZonePlacer {
 public:
  ZonePlacer(OGRSpatialReferenceH crs, const Questions& questions, const ZoneGrid& grid,
             VectorZones& zones)
      : placer_(crs, grid.place, questions.zones),
        line_placer_(crs, grid.place),
        ruler_(crs, grid.place, grid.steps, grid.cell_area),
        wanted_(grid.wanted),
        by_centres_(questions.coverage == Coverage::center),
        zones_(zones) {}

  // Adds those shapes that have the zone's dimension. Returns false if there are no shapes, or if
  // any cannot be placed in the DEM's CRS.
  bool add(const Shapes& shapes, ZoneName& zone) {
    bool placed = true;
    if (zone.dimension == 2) {
      for (const Polygon& polygon : shapes.polygons) placed &= add_polygon(polygon, zone);
    } else if (zone.dimension == 1) {
      for (const Ring& line : shapes.lines) placed &= add_line(line, zone);
    } else {
      for (const MapPoint point : shapes.points) placed &= add_line({point}, zone);
    }
    return placed && shapes.dimension() >= 0;
  }

 private:
  void note_place(const Ring& points) {
    const Box box = bounds_of(points);
    const auto cell = [](double at) { return std::llround(std::clamp(at, -1e12, 1e12)); };
    zones_.places.push_back(grown({cell(box.west), cell(box.south), cell(box.east) - cell(box.west),
                                   cell(box.north) - cell(box.south)},
                                  Reach{2, 2}));
  }

  bool add_polygon(const Polygon& polygon, ZoneName& zone) {
    const auto parts = placer_.place(polygon);
    if (!parts) return false;
    zone.size = zone.size.value_or(0) + ruler_.area_of(polygon, *parts);
    for (const Polygon& part : *parts) {
      by_centres_ ? zones_.by_centres.add(zone.id, part)
                  : zones_.by_shares.add_polygon(zone.id, part);
      for (const Ring& ring : part) {
        note_place(ring);

        zone.is_on_dem |= std::ranges::any_of(ring, [&](MapPoint point) {
          return point.x > static_cast<double>(wanted_.x) &&
                 point.x < static_cast<double>(wanted_.right()) &&
                 point.y > static_cast<double>(wanted_.y) &&
                 point.y < static_cast<double>(wanted_.bottom());
        });
      }
    }
    return true;
  }

  bool add_line(const Ring& given, ZoneName& zone) {
    const Ring line = line_placer_.the_short_way(given);
    const std::vector<Ring> stretches = line_placer_.place(line);
    if (stretches.empty()) return false;
    zone.size =
        zone.size.value_or(0) + (zone.dimension == 1 ? ruler_.length_of(line, stretches) : 1);
    for (const Ring& stretch : stretches) {
      if (stretch.empty()) continue;
      note_place(stretch);

      zone.dimension == 1 ? zones_.by_shares.add_line(zone.id, stretch)
                          : zones_.by_shares.add_point(zone.id, stretch.front());
    }
    return true;
  }

  Placer placer_;
  LinePlacer line_placer_;
  Ruler ruler_;
  Rect wanted_;
  bool by_centres_;
  VectorZones& zones_;
};

Box box_around(const Shapes& shapes) {
  Box box = bounds_of(shapes.points);
  const auto include = [&](const Ring& ring) {
    for (const MapPoint point : ring) box.include(point);
  };
  for (const Polygon& polygon : shapes.polygons) std::ranges::for_each(polygon, include);
  std::ranges::for_each(shapes.lines, include);
  return box;
}

}  // namespace

std::unique_ptr<Zones> read_vector_zones(GDALDatasetH dataset, const Questions& questions,
                                         const ZoneGrid& grid, Warnings& warnings,
                                         const Progress& keep_going, KeptShapes* kept) {
  const std::string& path = questions.zones;
  const Georeference& dem = grid.place;
  if (!dem.transform || !(std::abs(steps_of(*dem.transform).determinant()) > 0)) {
    throw InputError(
        fmt::format("The DEM does not say where it lies, so {} cannot be laid over it; give "
                    "--zones a raster of the same size.",
                    path),
        "zones");
  }
  OGRLayerH layer = chosen_layer(dataset, path, questions.zone_layer, LayerUse::zones);
  ZoneNaming naming(layer, zones_of(questions));
  auto zones = std::make_unique<VectorZones>(dem.size, questions.coverage);
  OGRSpatialReferenceH crs = crs_of_layer(dataset, layer, dem, path, warnings);
  ZonePlacer over_dem(crs, questions, grid, *zones);
  const VicinityFinder vicinities(kept != nullptr ? crs : nullptr);
  if (kept != nullptr && crs != nullptr) kept->crs.reset(OSRClone(crs));
  OGR_L_ResetReading(layer);

  // A zone is the union of its polygons, or else of its lines, or else of its points. With a zone
  // field, a later feature may belong to the same zone, so shapes are held until all are read.
  std::map<ZoneId, Shapes> waiting;
  std::vector<std::string> unplaced;
  std::vector<std::string> mixed;

  const auto add = [&](Shapes shapes, ZoneName& zone) {
    const bool has_lesser_shapes = (zone.dimension == 2 && !shapes.lines.empty()) ||
                                   (zone.dimension > 0 && !shapes.points.empty());
    shapes.polygons = dissolved(std::move(shapes.polygons), keep_going);
    if (!over_dem.add(shapes, zone)) unplaced.push_back(zone.text);
    if (has_lesser_shapes) mixed.push_back(zone.text);
    if (kept == nullptr) return;
    const Vicinity vicinity = vicinities.of(box_around(shapes));
    kept->zones.push_back({zone.id, zone.dimension, std::move(shapes), vicinity});
  };
  for (Index count = 0; const Feature feature{OGR_L_GetNextFeature(layer)}; ++count) {
    if (count % 1024 == 0) report(keep_going, 0);
    ZoneName name = naming.of(feature.get());
    Shapes shapes = shapes_of(feature.get());
    name.dimension = -1;
    ZoneName& zone = name.id < std::ssize(zones->names)
                         ? zones->names[name.id]
                         : zones->names.emplace_back(std::move(name));
    zone.dimension = std::max(zone.dimension, shapes.dimension());
    if (questions.zone_field.empty()) {
      add(std::move(shapes), zone);
      continue;
    }
    Shapes& all = waiting[zone.id];
    std::ranges::move(shapes.polygons, std::back_inserter(all.polygons));
    std::ranges::move(shapes.lines, std::back_inserter(all.lines));
    std::ranges::move(shapes.points, std::back_inserter(all.points));
  }
  while (!waiting.empty()) {
    auto next = waiting.extract(waiting.begin());
    if (next.key() % 1024 == 0) report(keep_going, 0);
    add(std::move(next.mapped()), zones->names[next.key()]);
  }
  if (!unplaced.empty()) {
    warnings.add(
        fmt::format("These zones of {} have no shape, or one with no place in the DEM's CRS: {}.",
                    path, joined(unplaced)));
  }
  if (!mixed.empty()) {
    warnings.add(
        fmt::format("These zones of {} mix polygons, lines or points, of which only the first "
                    "kind counts: {}.",
                    path, joined(mixed)));
  }
  zones->by_centres.finish();
  zones->by_shares.finish();
  return zones;
}

std::unique_ptr<Zones> place_kept_shapes(const KeptShapes& kept, const Questions& questions,
                                         const ZoneGrid& grid, const Progress& keep_going) {
  auto zones = std::make_unique<VectorZones>(grid.place.size, questions.coverage);
  ZonePlacer over_dem(kept.crs.get(), questions, grid, *zones);
  const Crs crs = grid.place.crs.empty() ? nullptr : parse_crs(grid.place.crs);
  const Vicinity of_grid = VicinityFinder(crs.get()).of(bounds_of(sample_grid_over(grid.place)));
  for (Index count = 0; const KeptShapes::Zone& zone : kept.zones) {
    if (!zone.vicinity.meets(of_grid)) continue;
    if (count++ % 1024 == 0) report(keep_going, 0);
    ZoneName name{.id = zone.id, .dimension = zone.dimension};
    over_dem.add(zone.shapes, name);
  }
  zones->by_centres.finish();
  zones->by_shares.finish();
  return zones;
}

}  // namespace clino
