#include "io/grade/lines.hpp"

#include "core/progress.hpp"
#include "core/text.hpp"
#include "geo/zones/line_placer.hpp"
#include "geo/zones/ruler.hpp"
#include "io/zones/naming.hpp"
#include "io/zones/open_zones.hpp"

namespace clino {
namespace {

// `turn` is 360 degrees if x is longitude, so that parts which meet at 180 degrees are joined.
std::vector<Ring> joined_end_to_start(std::vector<Ring> parts, double turn) {
  std::vector<Ring> lines;
  for (Ring& part : parts) {
    const MapPoint end = lines.empty() ? MapPoint{NAN, NAN} : lines.back().back();
    const double apart = std::abs(end.x - part.front().x);
    const bool follows_on = (apart == 0 || apart == turn) && end.y == part.front().y;
    follows_on ? void(lines.back().insert(lines.back().end(), part.begin(), part.end()))
               : lines.push_back(std::move(part));
  }
  return lines;
}

class RouteMaker {
 public:
  RouteMaker(OGRSpatialReferenceH crs, const ZoneGrid& grid)
      : placer_(crs, grid.place), ruler_(crs, grid.place, grid.steps, grid.cell_area) {}

  [[nodiscard]] double turn() const { return placer_.turn_of_shapes(); }
  [[nodiscard]] double columns_in_a_turn() const { return placer_.columns_in_a_turn(); }

  // Returns nothing if the line has no length, or a vertex that is nowhere.
  [[nodiscard]] std::optional<Route> route_of(Ring line) const {
    if (!std::ranges::all_of(
            line, [](MapPoint point) { return std::abs(point.x) + std::abs(point.y) < 1e100; }))
      return std::nullopt;
    line = placer_.the_short_way(std::move(line));
    line = densified_line(line, short_edges(line, placer_.kilometre()));
    const Ring cells = placer_.vertices_of(line);
    const std::vector<double> stations = ruler_.stations_of(line, cells);
    if (!std::isnormal(stations.back())) return std::nullopt;
    Route route;
    for (std::size_t k = 0; k < cells.size(); ++k) {
      if (k > 0 && stations[k] == stations[k - 1]) continue;
      route.cells.push_back(cells[k]);
      route.stations.push_back(stations[k]);
    }
    return route;
  }

 private:
  LinePlacer placer_;
  Ruler ruler_;
};

}  // namespace

PlacedLines read_lines(const ShapeSource& source, const Dem& dem, Warnings& warnings,
                       const Progress& keep_going) {
  const std::string& path = source.path;
  if (!dem.place.transform || !(std::abs(steps_of(*dem.place.transform).determinant()) > 0)) {
    throw InputError(
        fmt::format("The DEM does not say where it lies, so {} cannot be laid over it.", path),
        "lines");
  }
  register_drivers();
  const GdalLog log;
  const Dataset dataset = open_shapes(path);
  log.require_read(dataset != nullptr,
                   fmt::format("Cannot open --lines {} as GPX or another vector format", path));
  const std::string damaged = fmt::format("{} is damaged", path);
  OGRLayerH layer = nullptr;
  try {
    layer = chosen_layer(dataset.get(), path, source.layer, source.use);
  } catch (const InputError&) {
    log.require_no_failure<InputError>(damaged);  // which is why it seems to have no lines
    throw;
  }
  ZoneNaming naming(layer, source);
  OGRSpatialReferenceH crs = crs_of_layer(dataset.get(), layer, dem.place, path, warnings);
  static_cast<void>(Placer(crs, dem.place, path));  // throws if nothing joins the two CRSs
  const RouteMaker maker(crs, ZoneGrid(dem));

  PlacedLines lines{.files = files_of_shapes(dataset.get(), path),
                    .columns_in_a_turn = maker.columns_in_a_turn()};
  std::vector<std::string> unusable;
  OGR_L_ResetReading(layer);
  while (const Feature feature{OGR_L_GetNextFeature(layer)}) {
    if (lines.all.size() % 256 == 0) report(keep_going, 0);
    PlacedLine& line = lines.all.emplace_back(PlacedLine{naming.of(feature.get())});
    const GdalLog suppressed;  // a place that the DEM's CRS lacks counts as off the DEM
    for (Ring& part : joined_end_to_start(shapes_of(feature.get()).lines, maker.turn())) {
      if (std::optional<Route> route = maker.route_of(std::move(part)))
        line.routes.push_back(std::move(*route));
    }
    if (line.routes.empty()) unusable.push_back(line.name.text);
  }
  log.require_no_failure<InputError>(damaged);
  log.pass_warnings_to(warnings, path);
  if (!unusable.empty())
    warnings.add(fmt::format("These features of {} have no line with a length: {}.", path,
                             joined(unusable)));
  return lines;
}

}  // namespace clino
