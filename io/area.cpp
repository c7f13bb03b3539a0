#include "io/area.hpp"

#include "core/pipeline/wrapped.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/zones/outlines.hpp"
#include "io/zones/layers.hpp"

namespace clino {
namespace {

Extent extent_of(const Dem& dem) {
  return {dem.place.size, dem.wrap_columns};
}

bool runs_over_an_edge(const Dem& dem) {
  return dem.area && (dem.area->x < 0 || dem.area->right() > dem.place.size.width);
}

// For each polygon, the bounding rectangle of the cells of `within` that it overlaps. A side that
// crosses a cell's edge only by rounding error does not add a row or column.
std::vector<Rect> cells_under(const std::vector<Polygon>& polygons, const Rect& within,
                              const Dem& dem) {
  constexpr double slack = 1e-6;
  std::vector<Rect> all;
  for (const auto& [at, from] : source_rects(within, {0, 0}, extent_of(dem))) {
    const Box limits{static_cast<double>(from.x), static_cast<double>(from.y),
                     static_cast<double>(from.right()), static_cast<double>(from.bottom())};
    for (const Polygon& polygon : polygons) {
      Box box;
      for (const Ring& ring : polygon) {
        for (const MapPoint point : clipped(ring, limits)) box.include(point);
      }
      if (!(box.west < box.east && box.south < box.north)) continue;
      const auto x = static_cast<Index>(std::floor(box.west + slack));
      const auto y = static_cast<Index>(std::floor(box.south + slack));
      const Rect cells{x, y, static_cast<Index>(std::ceil(box.east - slack)) - x,
                       static_cast<Index>(std::ceil(box.north - slack)) - y};
      if (!cells.empty()) all.push_back(cells);
    }
  }
  return all;
}

std::string bounds_text(const Box& box) {
  return fmt::format("{:.9g},{:.9g},{:.9g},{:.9g}", box.west, box.south, box.east, box.north);
}

// The error message for an area that misses the DEM. `crs` is the area's CRS, or null if the area
// is in the DEM's CRS.
std::string area_misses_dem_message(const Dem& dem, const std::string& what, const Box& area,
                                    OGRSpatialReferenceH crs) {
  std::vector<MapPoint> points = sample_grid_over(dem.place);
  if (crs != nullptr && !dem.place.crs.empty())
    points = Reprojection(parse_crs(dem.place.crs).get(), crs).of(points);
  std::erase_if(points, [](MapPoint point) { return std::isnan(point.x); });
  return fmt::format("{} covers {}, which misses {}, at {}; check the area's CRS{}.", what,
                     bounds_text(area), dem.name, bounds_text(bounds_of(points)),
                     crs == nullptr && what == "--bbox" ? ", which --bbox-crs gives" : "");
}

std::optional<std::string> cut_to_box(Dem& dem, const InputOptions& options) {
  const Crs given = options.bbox_crs ? parse_crs(*options.bbox_crs) : nullptr;
  if (options.bbox_crs && !given)
    throw UsageError(
        fmt::format("--bbox-crs {} is not a CRS that GDAL knows; try one like EPSG:4326.",
                    *options.bbox_crs),
        "bbox-crs");
  if (given && dem.place.crs.empty())
    throw InputError(fmt::format("{} has no CRS, which --bbox-crs needs; give --crs.", dem.name),
                     "bbox-crs");
  const Crs own = dem.place.crs.empty() ? nullptr : parse_crs(dem.place.crs);
  OGRSpatialReferenceH crs = given ? given.get() : own.get();

  auto [west, south, east, north] = options.bbox.value();
  const Box as_given{west, south, east, north};
  if (west > east) {
    if (crs == nullptr || OSRIsGeographic(crs) == 0)
      throw UsageError(
          "--bbox has its XMIN above its XMAX, which only longitudes may, across 180 degrees.",
          "bbox");
    east += full_turn_of(crs);
  }
  const auto parts = Placer(given.get(), dem.place, "--bbox")
                         .place({{{west, south}, {east, south}, {east, north}, {west, north}}});
  dem.area = bounding(cells_under(parts.value_or(std::vector<Polygon>()), cells_wanted(dem), dem),
                      dem.wrap_columns);
  return dem.area->empty()
             ? std::optional(area_misses_dem_message(dem, "--bbox", as_given, given.get()))
             : std::nullopt;
}

std::optional<std::string> cut_to_polygons(Dem& dem, const OpenOptions& how) {
  const std::string& path = how.options.clip;
  const GdalLog log;
  const Dataset dataset = open_shapes(path);
  log.require<InputError>(dataset != nullptr,
                          fmt::format("Cannot open --clip {} as polygons", path));
  OGRLayerH layer = chosen_layer(dataset.get(), path, how.options.clip_layer, LayerUse::clip);
  OGRSpatialReferenceH crs = crs_of_layer(dataset.get(), layer, dem.place, path, how.warnings);
  const Placer placer(crs, dem.place, path);
  OGR_L_ResetReading(layer);

  const auto clip = std::make_shared<Outlines>(dem.place.size);
  std::vector<Rect> parts;
  Box bounds;
  while (const Feature feature{OGR_L_GetNextFeature(layer)}) {
    report(how.keep_going, 0);
    const Shapes shapes = shapes_of(feature.get());
    for (const Polygon& polygon : shapes.polygons) {
      for (const Ring& ring : polygon)
        std::ranges::for_each(ring, [&](MapPoint point) { bounds.include(point); });
      const std::vector<Polygon> placed = placer.place(polygon).value_or(std::vector<Polygon>());
      for (const Polygon& part : placed) clip->add(0, part);
      for (const Rect& cells : cells_under(placed, cells_wanted(dem), dem)) parts.push_back(cells);
    }
  }
  log.require_no_failure<InputError>(fmt::format("{} is damaged", path));
  clip->finish();
  for (const InputFile& file : files_of_shapes(dataset.get(), path)) dem.files.push_back(file);
  dem.clip = clip;
  dem.area = bounding(std::move(parts), dem.wrap_columns);
  if (!dem.area->empty()) return std::nullopt;
  return how.options.bbox
             ? fmt::format("--clip {} misses the part of {} that is in --bbox.", path, dem.name)
             : area_misses_dem_message(dem, "--clip " + path, bounds, crs);
}

void for_each_run_in_clip(const Dem& dem, const Rect& window,
                          const std::function<void(const Rect&)>& use) {
  for (const SourceRect& part : source_rects(window, {0, 0}, extent_of(dem))) {
    dem.clip->for_each_run(part.from, [&](ZoneId /*zone*/, Index y, Index begin, Index end) {
      use({part.at.x + begin, part.at.y + y, end - begin, 1});
    });
  }
}

}  // namespace

Rect bounding(std::vector<Rect> parts, Index period) {
  if (parts.empty()) return {};
  std::ranges::sort(parts, {}, &Rect::x);
  const Index top = std::ranges::min(parts, {}, &Rect::y).y;
  const Index height = std::ranges::max(parts, {}, &Rect::bottom).bottom() - top;
  Rect best{parts.front().x, top,
            std::ranges::max(parts, {}, &Rect::right).right() - parts.front().x, height};
  Index end = parts.front().right();
  for (const Rect& part : parts) {
    if (period > 0 && part.x > end && end + period - part.x < best.width)
      best = {part.x, top, end + period - part.x, height};
    end = std::max(end, part.right());
  }
  return best;
}

std::optional<std::string> resolve_area(Dem& dem, const OpenOptions& how) {
  if (!how.options.bbox && how.options.clip.empty()) return std::nullopt;
  if (!dem.place.transform || !(std::abs(steps_of(*dem.place.transform).determinant()) > 0))
    throw InputError(
        fmt::format("{} does not say where it lies, which --bbox and --clip need.", dem.name),
        "bbox");
  std::optional<std::string> failure =
      how.options.bbox ? cut_to_box(dem, how.options) : std::nullopt;
  if (!failure && !how.options.clip.empty()) failure = cut_to_polygons(dem, how);
  if (!runs_over_an_edge(dem)) return failure;

  // In a raster that spans 0 to 360 degrees, an area across the seam (such as Europe) should get
  // longitudes around 0, not around 360.
  if (std::abs(dem.place.transform->at(0)) <= std::abs(dem.place.transform->at(1)))
    dem.area->x -= dem.wrap_columns;
  for (std::unique_ptr<MetricSource>* metric : {&dem.metric_source, &dem.true_north_source}) {
    if (*metric) *metric = wrapped(std::move(*metric), extent_of(dem));
  }
  return failure;
}

Rect cells_in_box(Dem grid, const InputOptions& options) {
  Warnings none;
  const Progress unasked;
  if (const auto failure = resolve_area(grid, {options, North::grid, false, none, unasked}))
    throw InputError(*failure, "bbox");
  return grid.area.value();
}

Georeference place_of(const Dem& dem, const Rect& cells) {
  Georeference place = dem.place;
  place.size = cells.size();
  if (place.transform && (cells.x != 0 || cells.y != 0))
    place.transform = through(
        *place.transform, {static_cast<double>(cells.x), 1, 0, static_cast<double>(cells.y), 0, 1});
  return place;
}

Rect relative_to_area(const Dem& dem, const Rect& cells) {
  const Rect area = cells_wanted(dem);
  const Rect moved = cells.moved(-area.x, -area.y);
  if (!runs_over_an_edge(dem)) return moved;
  return moved.moved(moved.x < 0                  ? dem.wrap_columns
                     : moved.right() > area.width ? -dem.wrap_columns
                                                  : 0,
                     0);
}

std::vector<Rect> outside_clip(const Dem& dem, const Rect& window) {
  std::vector<Rect> inside;
  for_each_run_in_clip(dem, window, [&](const Rect& run) { inside.push_back(run); });
  const auto place = [](const Rect& run) { return std::pair(run.y, run.x); };
  if (!std::ranges::is_sorted(inside, {}, place)) std::ranges::sort(inside, {}, place);
  std::vector<Rect> outside;
  Rect last{window.x, window.y, 0, 1};
  const auto add_until = [&](Index x, Index y) {
    if (y > last.y) {
      outside.push_back({last.right(), last.y, window.right() - last.right(), 1});
      outside.push_back({window.x, last.y + 1, window.width, y - last.y - 1});
      last = {window.x, y, 0, 1};
    }
    outside.push_back({last.right(), y, x - last.right(), 1});
  };
  for (const Rect& run : inside) {
    add_until(run.x, run.y);
    last = run;
  }
  add_until(window.x, window.bottom());
  std::erase_if(outside, [](const Rect& cells) { return cells.empty(); });
  return inside.empty() ? std::vector{window} : outside;
}

bool touches_clip(const Dem& dem, const Rect& window) {
  bool any = false;
  // Try the middle row first, since it nearly always decides the answer.
  for (const Rect& part : {Rect{window.x, window.y + window.height / 2, window.width, 1}, window}) {
    if (!any) for_each_run_in_clip(dem, part, [&](const Rect& /*run*/) { any = true; });
  }
  return any;
}

std::unique_ptr<Zones> zones_for_area(std::unique_ptr<Zones> zones, const Dem& dem) {
  return zones && runs_over_an_edge(dem) ? wrapped(std::move(zones), extent_of(dem))
                                         : std::move(zones);
}

}  // namespace clino
