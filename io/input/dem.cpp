#include "io/input/dem.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/distance/measure.hpp"
#include "io/input/height_unit.hpp"
#include "io/input/raster_file.hpp"

namespace clino {

namespace {

std::vector<StatedUnit> units_in(const std::string& of_band, OGRSpatialReferenceH crs) {
  const StatedUnit unit = stated_unit(of_band, crs);
  return unit.empty() ? std::vector<StatedUnit>() : std::vector{unit};
}

// xarray-spatial's `res` attribute gives the cell size, unless the coordinates have a CRS or a
// unit. If `res` overrides the coordinates, returns it and rescales any transform to match.
std::optional<CellSize> resolve_res(const CfVariable& variable, Georeference& place,
                                    Warnings& warnings) {
  const std::vector<double> res = variable.attributes.numbers("res");
  if (res.empty() || !(std::abs(res.front() * res.back()) > 0)) return std::nullopt;
  const CellSize size{std::abs(res.front()), std::abs(res.back())};
  if (!place.transform) return size;

  const Matrix steps = steps_of(*place.transform);
  const CellSize own{std::hypot(steps.a, steps.c), std::hypot(steps.b, steps.d)};
  if (same_length(size.x, own.x) && same_length(size.y, own.y)) return std::nullopt;
  const bool placed = !place.crs.empty() || place.axis_metres || place.axes_in_degrees;
  warnings.add(fmt::format(
      "{} has a res of {:.6g} by {:.6g} but coordinates {:.6g} by {:.6g} apart, and the {} used; "
      "--cell-size wins over both.",
      variable.name, size.x, size.y, own.x, own.y, placed ? "coordinates are" : "res is"));
  if (placed) return std::nullopt;
  place.transform = through(*place.transform, {0, size.x / own.x, 0, 0, 0, size.y / own.y});
  return size;
}

// Chooses HeightStep::usual_bits. The fixed-point range covers 16 km of height, or less if the
// cells are so small that rounding heights to fit that range would show in the results.
int usual_bits(const HeightStep& step, std::optional<double> cell_area) {
  const double metres = std::min(0x1p14, 0x1p20 * std::sqrt(cell_area.value_or(1)));
  return std::clamp(std::ilogb(metres / std::abs(step.in_metres) * 0.999), -40, 60) + 1;
}

// If grid north is more than this many degrees from true north, `auto` switches to true north. UTM
// zones stay within this limit.
constexpr double max_grid_convergence_degrees = 5;

// Calls use(steps) at each node of a net over the cells, from the centre outwards, until it returns
// true. Nodes outside the projection's domain are skipped.
template <class Use>
void sample_steps_until(const Dem& dem, const Rect& cells, int meshes, Use use) {
  const auto along = [&](Index start, Index length, int k) {
    return start +
           (length - 1) * (meshes / 2 + (k % 2 == 0 ? k / 2 : -(k + 1) / 2) + meshes % 2) / meshes;
  };
  for (int down = 0; down <= meshes; ++down) {
    for (int across = 0; across <= meshes; ++across) {
      const Matrix per_step =
          metric_at(dem, along(cells.x, cells.width, across), along(cells.y, cells.height, down));
      if (std::abs(per_step.determinant()) > 0 &&
          use(gradient_matrix(per_step, dem.step.in_metres)))
        return;
    }
  }
}

HeightRules height_rules_for(const Dem& dem, const InputOptions& options, bool has_map_unit) {
  // A z-factor over 1 is vertical exaggeration. It is divided out, because the rules are about real
  // ground.
  const double exaggeration = std::max(1.0, std::abs(options.z_factor.value_or(1)));
  HeightRules rules{
      .mode = options.trust_heights ? HeightRules::Mode::trust : HeightRules::Mode::apply,
      .input = dem.name,
      .metres_per_step = dem.step.in_metres / exaggeration,
      .metres_at_zero = dem.step.zero / dem.step.in_unit * dem.step.in_metres / exaggeration};
  if (!dem.has_distances || !has_map_unit) return rules;
  sample_steps_until(dem, whole(dem.place.size), 2, [&](const Matrix& steps) {
    rules.cell_metres = steps.stretches().first;
    return true;
  });
  return rules;
}

Crs given_crs(const InputOptions& options) {
  if (!options.crs) return nullptr;
  Crs crs = parse_crs(*options.crs);
  if (!crs) {
    throw UsageError(fmt::format("--crs {} is not a CRS that GDAL knows; try one like EPSG:32633.",
                                 *options.crs),
                     "crs");
  }
  return crs;
}

}  // namespace

Dem resolve_dem(const std::string& name, Georeference place, const StatedHeights& heights,
                const OpenOptions& how) {
  const InputOptions& options = how.options;
  const Crs user_crs = given_crs(options);
  if (user_crs) place.crs = horizontal_wkt(user_crs.get());
  if (place.crs.empty() && place.axes_in_degrees && place.transform) {
    const Crs wgs84 = parse_crs("EPSG:4326");
    if (!wgs84)
      throw InputError("PROJ's database is missing, so WGS 84 is unknown; set PROJ_DATA.");
    place.crs = horizontal_wkt(wgs84.get());
    how.warnings.add(fmt::format(
        "{} has axes in degrees but no CRS, so WGS 84 is assumed; --crs gives another.", name));
  }
  const Crs crs = place.crs.empty() ? nullptr : parse_crs(place.crs);
  const HeightScale scale = height_scale(
      name, {options, user_crs.get(), crs.get(), place.axis_metres, heights}, how.warnings);

  Distances measure{std::make_unique<UniformMetric>(north_up_metric(1, 1))};
  bool has_distances = true;
  try {
    measure = measure_distances(
        name, place, crs.get(), scale.step.in_metres / scale.map_metres, options,
        how.north == North::true_north ? North::true_north : North::grid, how.warnings);
    if (measure.cell_area) *measure.cell_area *= scale.map_metres * scale.map_metres;
  } catch (const InputError&) {
    if (how.needs_distances) throw;
    has_distances = false;
  }
  const bool has_map_unit = crs || place.axis_metres;
  Dem dem{.name = name,
          .metric_source = std::move(measure.metric_source),
          .place = std::move(place),
          .wrap_columns = measure.wrap_columns,
          .distance = measure.distance,
          .cell_area = measure.cell_area,
          .step = scale.step,
          .height_unit = scale.unit,
          .has_distances = has_distances,
          .height_unit_is_assumed = scale.is_assumed,
          .north = how.north == North::true_north ? North::true_north : North::grid};
  dem.map_unit_is_assumed = !has_map_unit && scale.is_assumed && dem.place.transform;
  dem.step.zero = heights.offset / heights.scale * dem.step.in_unit;
  dem.step.usual_bits = usual_bits(dem.step, dem.cell_area);
  dem.height_rules = height_rules_for(dem, options, has_map_unit);
  if (has_distances && !dem.cell_area) dem.area_steps = area_steps_for({&dem});
  if (how.with_directions && how.north == North::automatic && !options.cell_size &&
      turn_from_true_north(dem.place, crs.get()) > max_grid_convergence_degrees)
    use_true_north(dem, how);
  return dem;
}

void use_true_north(Dem& dem, const OpenOptions& how) {
  const Crs crs = parse_crs(dem.place.crs);
  dem.north = North::true_north;
  if (is_plain_lon_lat(crs.get())) return;  // grid north is already true north
  dem.true_north_source = measure_distances(dem.name, dem.place, crs.get(), dem.step.in_metres,
                                            how.options, North::true_north, how.warnings)
                              .metric_source;
}

AreaSteps area_steps_for(const std::vector<const Dem*>& dems) {
  double largest = 0;
  double total = 0;
  for (const Dem* dem : dems) {
    double own = 0;
    for (const Matrix& steps : sample_ground_steps(*dem, whole(dem->place.size), 2))
      own = std::max(own, std::abs(steps.determinant()));
    if (own == 0) own = std::abs(typical_steps(*dem).determinant());
    largest = std::max(largest, own);
    total += own * static_cast<double>(dem->place.size.cells());
  }
  // A cell's area may be at most 512 units. In a single grid, cells are seldom far larger than the
  // sampled ones. In a set of grids, the finest cells may be a millionth of the coarsest, so a set
  // gets a smaller unit to keep as many digits as possible.
  const double unit = largest / (dems.size() == 1 ? 4 : 64);
  const int too_many_bits = std::ilogb(total / unit * usual_area) - 58;
  return {unit, std::max(dems.size() == 1 ? usual_weight_shift : 0, too_many_bits)};
}

Dem dem_of_array(const GridDescription& grid, Warnings& warnings) {
  const Crs crs = grid.crs.empty() ? nullptr : parse_crs(grid.crs);
  if (!crs && !grid.crs.empty() && !grid.overrides.crs) {
    throw InputError("The array's CRS is not one that GDAL knows; give one with --crs.", "crs");
  }
  require_usable_scale("The array", grid.height_scale);
  if (!grid.overrides.cell_size && grid.transform && (grid.width < 1 || grid.height < 1)) {
    throw UsageError("A grid with a transform needs its width and height.");
  }
  OGRSpatialReferenceH real = unless_placeholder(crs.get());
  return resolve_dem(
      "The array",
      {{grid.width, grid.height}, grid.transform, real != nullptr ? horizontal_wkt(real) : ""},
      {units_in(grid.height_unit, real), grid.height_scale, points_down(real), grid.height_offset},
      {.options = grid.overrides,
       .north = grid.north,
       .needs_distances = true,
       .warnings = warnings,
       .keep_going = {},
       .with_directions = true});
}

Dem dem_of_variable(const CfVariable& variable, const OpenOptions& how) {
  InputOptions options = how.options;
  CfPlacement placement = placement_of(variable, "", options);
  Georeference& place = placement.place;
  if (!options.cell_size) options.cell_size = resolve_res(variable, place, how.warnings);
  if (!placement.uneven.empty() && how.needs_distances && !options.cell_size)
    throw InputError(placement.uneven);

  const Crs own =
      parse_crs(options.crs ? variable.mapping.text({"crs_wkt", "spatial_ref"}) : placement.crs);
  const Attributes& attributes = variable.attributes;
  const double scale = attributes.number("scale_factor").value_or(1);
  require_usable_scale(variable.name, scale);
  return resolve_dem(variable.name, place,
                     {units_in(attributes.text({"units", "unit"}), own.get()), scale,
                      downward_in(attributes).value_or(points_down(own.get())),
                      attributes.number("add_offset").value_or(0)},
                     {.options = options,
                      .north = how.north,
                      .needs_distances = how.needs_distances,
                      .warnings = how.warnings,
                      .keep_going = how.keep_going,
                      .with_directions = how.with_directions});
}

std::string name_of(const Input& input) {
  if (input.handle() != nullptr) {
    const std::string name = text_of(GDALGetDescription(input.handle()));
    return name.empty() ? "the dataset" : name;
  }
  if (input.paths().empty()) throw UsageError("There is no input.");
  const std::size_t more = input.paths().size() - 1;
  return fmt::format("{}{}", input.paths().front(),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

Matrix metric_at(const Dem& dem, Index x, Index y) {
  const Metric m = dem.metric_source->over({x, y, 1, 1}).view().at(0, 0);
  return {m.east_per_column, m.east_per_row, m.north_per_column, m.north_per_row};
}

std::vector<Matrix> sample_ground_steps(const Dem& dem, const Rect& cells, int meshes) {
  std::vector<Matrix> all;
  sample_steps_until(dem, cells, meshes, [&](const Matrix& steps) {
    all.push_back(steps);
    return false;
  });
  return all;
}

Matrix typical_steps(const Dem& dem) {
  std::optional<Matrix> found;
  const Rect all = whole(dem.place.size);
  for (const Rect& cells : {dem.area.value_or(all), all}) {
    if (found || (cells.empty() && cells != all)) continue;
    sample_steps_until(dem, cells, 8, [&](const Matrix& steps) {
      found = steps;
      return true;
    });
  }
  if (!found)
    throw InputError(
        fmt::format("{} lies outside its projection's domain; give --cell-size.", dem.name),
        "cell-size");
  return *found;
}

std::optional<LengthUnit> map_unit_of(const Dem& dem) {
  if (dem.place.crs.empty()) return std::nullopt;
  return linear_unit(parse_crs(dem.place.crs).get()).value_or(LengthUnit{"m"});
}

}  // namespace clino
