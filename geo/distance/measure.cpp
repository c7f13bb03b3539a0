#include "geo/distance/measure.hpp"

#include <mutex>
#include <numbers>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/distance/lattice.hpp"
#include "geo/distance/lon_lat.hpp"

namespace clino {
namespace {

// Above this scale error, `--distance auto` uses ground distances instead of map distances. UTM and
// national grids are well below it, and so give the same numbers as any other GIS.
constexpr double tolerated_scale_error = 0.005;

Distances on_map(const Matrix& steps_in_metres, double height_metres) {
  return {.metric_source = std::make_unique<UniformMetric>(
              as_metric(gradient_matrix(steps_in_metres, height_metres))),
          .cell_area = std::abs(steps_in_metres.determinant())};
}

bool is_usable(const std::optional<GeoTransform>& transform) {
  if (!transform) return false;
  const Matrix steps = steps_of(*transform);
  return std::isfinite((*transform)[0] + (*transform)[3] + steps.norm()) &&
         std::abs(steps.determinant()) > 0;
}

bool looks_like_degrees(const GeoTransform& transform, Size size) {
  const double span = std::abs(transform[1]) * static_cast<double>(size.width);
  const bool round_the_world =
      std::abs(span - 360) <= 1.01 * std::abs(transform[1]) && std::abs(transform[1]) < 1;
  return (steps_of(transform).stretches().first < 0.1 || round_the_world) &&
         within_lon_lat(transform, size);
}

// Returns column and row steps with the lengths from --cell-size, and the directions from the
// file's transform. Without a usable transform, the grid is north-up.
Matrix given_steps(const std::optional<GeoTransform>& transform, CellSize cell) {
  if (!transform || !is_usable(transform)) return {cell.x, 0, 0, -cell.y};
  const Matrix steps = steps_of(*transform);
  return steps *
         Matrix{cell.x / std::hypot(steps.a, steps.c), 0, 0, cell.y / std::hypot(steps.b, steps.d)};
}

// Throws InputError if --cell-size seems to be in degrees. Users easily mistake a lat/lon grid's
// spacing, such as rasterio's `res`, for its cell size.
void refuse_size_in_degrees(const std::string& path, const Georeference& place,
                            OGRSpatialReferenceH crs, CellSize given) {
  const auto is_near = [&](double degrees) { return std::abs(given.x / degrees - 1) < 1e-3; };
  const bool is_lon_lat = crs != nullptr && is_angular(crs);
  const bool in_arc_seconds = std::ranges::any_of(
      std::array{1 / 9.0, 1 / 3.0, 0.4, 1.0, 1.5, 2.0, 3.0, 7.5, 15.0, 30.0, 60.0, 300.0},
      [&](double seconds) { return is_near(seconds / 3600); });
  const bool matches_grid_spacing =
      is_lon_lat &&
      (place.transform ? is_near(std::abs((*place.transform)[1])) && given.x != 1 : given.x < 1);
  if (!in_arc_seconds && !matches_grid_spacing) return;
  throw InputError(
      fmt::format("--cell-size {:.6g} looks like degrees, but it must be a length. Leave it out "
                  "and give {} its {}, "
                  "or give --distance map if it is a length.",
                  given.x, path, place.transform ? "CRS" : "transform and its CRS"),
      "cell-size");
}

void warn_if_contradicted(const std::string& path, const Georeference& place,
                          OGRSpatialReferenceH crs, CellSize given, Warnings& warnings) {
  if (!is_usable(place.transform)) return;
  Matrix steps = steps_of(*place.transform);
  double leeway = 0.01;
  if (const auto ellipsoid = crs != nullptr && is_angular(crs) ? ellipsoid_of(crs) : std::nullopt) {
    const double radians = OSRGetAngularUnits(crs, nullptr);
    const double latitude = radians * centre_of(*place.transform, place.size).y;
    steps =
        Matrix{ellipsoid->parallel_radius(latitude), 0, 0, ellipsoid->meridian_radius(latitude)} *
        steps * radians;
    leeway = 0.05;  // users round an arc second to 30 m
  } else if (crs == nullptr && !place.axis_metres &&
             looks_like_degrees(*place.transform, place.size)) {
    return;
  }
  const CellSize own{std::hypot(steps.a, steps.c), std::hypot(steps.b, steps.d)};
  if (std::abs(given.x / own.x - 1) <= leeway && std::abs(given.y / own.y - 1) <= leeway) return;
  warnings.add(
      fmt::format("{} says that its cells are {:.6g} by {:.6g}, but --cell-size wins with {:.6g} "
                  "by {:.6g}; that rescales the result; to measure over a distance, use --over.",
                  path, own.x, own.y, given.x, given.y));
}

// Returns the largest scale error in any direction, over a grid of sample points. Stops early once
// the error exceeds the tolerance. Returns nullopt if no point is in the projection's domain.
std::optional<double> scale_error(Surface& surface, const GeoTransform& transform, Size size,
                                  double unit) {
  constexpr int meshes = 16;
  std::optional<double> worst;
  for (int j = 0; j <= meshes && !(worst > tolerated_scale_error); ++j) {
    for (int i = 0; i <= meshes; ++i) {
      const auto ground = surface.jacobian(
          map_point(transform, 0.5 + static_cast<double>((size.width - 1) * i) / meshes,
                    0.5 + static_cast<double>((size.height - 1) * j) / meshes));
      if (!ground) continue;
      const auto [most, least] = (ground->inverse() * unit).stretches();
      worst = std::max({worst.value_or(0), most - 1, 1 - least});
    }
  }
  return worst;
}

// Returns the number of columns in 360 degrees if the raster wraps round the world, or else 0. This
// detects a world map in a cylindrical projection, with or without a repeated last column.
Index columns_round_the_world(Surface& surface, const GeoTransform& transform, Size size) {
  for (const Index columns : {size.width, size.width - 1}) {
    const auto rows = {Index{0}, size.height / 3, size.height - 1};
    const bool meets =
        columns >= 2 && std::all_of(rows.begin(), rows.end(), [&](Index row) {
          const auto at = [&](Index column) {
            return surface.position(map_point(transform, static_cast<double>(column) + 0.5,
                                              static_cast<double>(row) + 0.5));
          };
          const auto first = at(0);
          const auto second = at(1);
          const auto beyond = at(columns);
          return first && second && beyond &&
                 distance_between(*first, *beyond) <=
                     0.1 * distance_between(*first, *second) + 1e-6;
        });
    if (meets) return columns;
  }
  return 0;
}

// Returns the metres east and north for one unit of map x and y. With map distances, the surface is
// used only to find the direction of true north.
std::optional<Matrix> metres_at(Surface& surface, MapPoint point, double metres_per_unit,
                                Distance distance, North north) {
  const auto ground = surface.jacobian(point, north);
  if (!ground || distance == Distance::ground) return ground;
  const auto by_grid = surface.jacobian(point);
  if (!by_grid) return std::nullopt;
  return *ground * by_grid->inverse() * metres_per_unit;
}

std::unique_ptr<MetricSource> varying_metrics(std::unique_ptr<Surface> surface,
                                              const GeoTransform& transform, double metres_per_unit,
                                              double height_metres, Distance distance,
                                              North north) {
  struct Original {
    std::mutex mutex;
    std::unique_ptr<Surface> surface;
  };
  const double cells_per_radius =
      surface->radius() / metres_per_unit / steps_of(transform).stretches().first;
  const auto original = std::make_shared<Original>();
  original->surface = std::move(surface);
  const auto make_exact = [=]() -> ExactMatrix {
    const std::scoped_lock lock(original->mutex);
    return [=, own = std::shared_ptr(original->surface->clone())](
               Index x, Index y) -> std::optional<Matrix> {
      const auto ground = metres_at(
          *own, map_point(transform, static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5),
          metres_per_unit, distance, north);
      if (!ground) return std::nullopt;
      return gradient_matrix(*ground * steps_of(transform), height_metres);
    };
  };
  return make_lattice_metrics(make_exact, cells_per_radius);
}

Distances measure_projected(const std::string& path, const GeoTransform& transform, Size size,
                            OGRSpatialReferenceH crs, double height_metres, Distance wanted,
                            North north, Warnings& warnings) {
  const GdalLog suppressed;  // PROJ complains of each point outside its domain
  const auto unit = linear_unit(crs);
  const auto ellipsoid = ellipsoid_of(crs);
  const double metres =
      unit ? unit->metres : (ellipsoid ? ellipsoid->radius : 1) * std::numbers::pi / 180;
  Distances measure = on_map(steps_of(transform) * metres, height_metres);

  const bool world_wide =
      ellipsoid &&
      std::abs(transform[1]) * static_cast<double>(size.width) * metres > ellipsoid->radius;
  if (wanted == Distance::map && north == North::grid && !world_wide) return measure;
  std::unique_ptr<Surface> surface = Surface::under(crs);
  const auto error = surface ? scale_error(*surface, transform, size, metres) : std::nullopt;
  if (!surface || !error) {
    const char* cause =
        surface ? " lies outside its projection's domain" : " has a CRS that leads to no ellipsoid";
    if (north == North::true_north) {
      throw InputError(
          fmt::format("{}{}, so it has no true north; leave out --north true.", path, cause),
          "north");
    }
    if (wanted == Distance::ground || !unit) {
      throw InputError(
          fmt::format("{}{}, so the ground cannot be measured; give --crs or --cell-size.", path,
                      cause),
          "crs");
    }
    if (wanted == Distance::automatic && OSRIsLocal(crs) == 0) {
      warnings.add(
          fmt::format("{}{}, so distances are the map's; --crs gives another CRS.", path, cause));
    }
    return measure;
  }

  if (world_wide) measure.wrap_columns = columns_round_the_world(*surface, transform, size);
  if (wanted == Distance::ground || !unit ||
      (wanted == Distance::automatic && *error > tolerated_scale_error)) {
    measure.distance = Distance::ground;
    measure.cell_area.reset();
  }
  if (measure.distance == Distance::ground || north == North::true_north) {
    measure.metric_source = varying_metrics(std::move(surface), transform, metres, height_metres,
                                            measure.distance, north);
  }
  return measure;
}

}  // namespace

double turn_from_true_north(const Georeference& place, OGRSpatialReferenceH crs) {
  const GdalLog suppressed;  // PROJ complains of each point outside its domain
  if (crs == nullptr || !is_usable(place.transform) || is_plain_lon_lat(crs)) return 0;
  const std::unique_ptr<Surface> surface = Surface::under(crs);
  double largest = 0;
  for (int k = 0; surface && k < 25; ++k) {
    const auto [down, across] = std::div(k, 5);
    const MapPoint point =
        map_point(*place.transform, 0.5 + static_cast<double>((place.size.width - 1) * across) / 4,
                  0.5 + static_cast<double>((place.size.height - 1) * down) / 4);
    // The Jacobian's second column is the direction of map y, in metres east and north.
    if (const auto ground = surface->jacobian(point, North::true_north)) {
      largest =
          std::max(largest, std::abs(std::atan2(ground->b, ground->d)) * 180 / std::numbers::pi);
    }
  }
  return largest;
}

Distances measure_distances(const std::string& path, const Georeference& place,
                            OGRSpatialReferenceH crs, double height_metres,
                            const InputOptions& options, North north, Warnings& warnings) {
  if (options.cell_size) {
    const double metres = crs != nullptr ? linear_unit(crs).value_or(LengthUnit{}).metres
                                         : place.axis_metres.value_or(1);
    if (options.distance != Distance::map)
      refuse_size_in_degrees(path, place, crs, *options.cell_size);
    warn_if_contradicted(path, place, crs, *options.cell_size, warnings);
    return on_map(given_steps(place.transform, *options.cell_size) * metres, height_metres);
  }
  if (!place.transform || !is_usable(place.transform)) {
    throw InputError(
        fmt::format("{} does not say how large its cells are; give --cell-size.", path),
        "cell-size");
  }
  const GeoTransform& transform = *place.transform;
  const Matrix steps = steps_of(transform);

  if (crs == nullptr) {
    if (options.distance == Distance::ground || north == North::true_north) {
      throw InputError(fmt::format("{} has no CRS, which {} needs; give --crs.", path,
                                   north == North::grid ? "--distance ground" : "--north true"),
                       "crs");
    }
    if (options.distance != Distance::map && !place.axis_metres &&
        looks_like_degrees(transform, place.size)) {
      throw InputError(
          fmt::format("{} has no CRS and its coordinates look like degrees; give --crs EPSG:4326 "
                      "if they are, or --cell-size in the heights' unit.",
                      path),
          "crs");
    }
    return on_map(steps * place.axis_metres.value_or(1), height_metres);
  }

  if (const auto unit = linear_unit(crs); unit && unit->metres < 2 && !place.axis_metres &&
                                          options.distance != Distance::map &&
                                          looks_like_degrees(transform, place.size)) {
    throw InputError(fmt::format("{} has a CRS in {}, but its coordinates look like degrees; give "
                                 "--crs EPSG:4326 if they "
                                 "are, or --distance map if its cells really are {:.3g} {} wide.",
                                 path, unit->name, std::hypot(steps.a, steps.c), unit->name),
                     "crs");
  }
  if (is_angular(crs) && options.distance == Distance::map) {
    throw InputError(
        fmt::format("{} is in lat/lon, which has no map distances; leave out --distance map, or "
                    "give --cell-size.",
                    path),
        "distance");
  }
  const auto ellipsoid = ellipsoid_of(crs);
  if (ellipsoid && is_plain_lon_lat(crs)) {
    return measure_lon_lat(
        path, {transform, place.size, *ellipsoid, OSRGetAngularUnits(crs, nullptr), height_metres});
  }
  return measure_projected(path, transform, place.size, crs, height_metres, options.distance, north,
                           warnings);
}

}  // namespace clino
