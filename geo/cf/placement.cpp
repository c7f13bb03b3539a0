#include "geo/cf/placement.hpp"

#include <numbers>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/cf/grid_mapping.hpp"
#include "geo/crs.hpp"
#include "geo/matrix.hpp"

namespace clino {
namespace {

bool is_transposed(const CfVariable& variable) {
  const AxisRole rows = role_of(variable.rows);
  const AxisRole columns = role_of(variable.columns);
  return rows != columns && (rows == AxisRole::x || columns == AxisRole::y);
}

// Reads the GeoTransform attribute that GDAL writes. It has full precision, but is stale if the
// variable has since been cropped or subsampled.
std::optional<GeoTransform> stated_transform(const CfVariable& variable) {
  const std::vector<double> numbers = variable.mapping.numbers("GeoTransform");
  if (numbers.size() != 6) return std::nullopt;
  return GeoTransform{numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]};
}

// Works out the transform that the variable would have if x varied along each row. placement_of()
// swaps the axes afterwards if the variable is transposed.
class UprightGrid {
 public:
  UprightGrid(const CfVariable& variable, bool transposed, CfPlacement& result)
      : variable_(variable),
        x_(transposed ? variable.rows : variable.columns),
        y_(transposed ? variable.columns : variable.rows),
        stated_(stated_transform(variable)),
        result_(result) {}

  std::optional<GeoTransform> transform() {
    if (x_.centres.empty() || y_.centres.empty()) {
      return variable_.listed[0].empty() ? stated_ : from_listed_cells();
    }
    const GeoTransform stated = stated_.value_or(GeoTransform{});
    const auto across = along(x_, stated[0], stated[1]);
    const auto down = along(y_, stated[3], stated[5]);
    if (!across || !down) return std::nullopt;
    GeoTransform found{across->first, across->second, 0, down->first, 0, down->second};
    if (stated[2] == 0 && stated[4] == 0) return found;

    // 1-D coordinates cannot express a rotation, so some writers put it only in GeoTransform.
    found[2] = stated[2];
    found[4] = stated[4];
    if (found == stated) return stated;
    result_.uneven = fmt::format(
        "{} is rotated by its GeoTransform, but its {} and {} coordinates no longer agree with "
        "that; give --cell-size.",
        variable_.name, x_.name, y_.name);
    return std::nullopt;
  }

 private:
  // Returns an axis's first cell edge and its step. The values from GeoTransform are preferred
  // wherever the coordinates agree with them to within rounding.
  std::optional<std::pair<double, double>> along(const CfAxis& axis, double stated_edge,
                                                 double stated_step) {
    if (axis.centres.size() == 1) {
      if (stated_step == 0) return std::nullopt;
      return std::pair(axis.centres[0] - stated_step / 2, stated_step);
    }
    const auto even = even_spacing_of(axis.centres, unit_of(axis).degrees == 1);
    if (!even || even->step == 0) {
      result_.uneven = fmt::format(
          "{} has {} coordinates that are not evenly spaced; resample it to an even grid, or give "
          "--cell-size.",
          variable_.name, axis.name);
      return std::nullopt;
    }
    result_.slack += 2 * even->slack / std::abs(even->step);
    const auto steps = static_cast<double>(axis.centres.size() - 1);
    const double step =
        std::abs(stated_step - even->step) * steps <= even->slack ? stated_step : even->step;
    const bool same_start =
        step == stated_step && std::abs(stated_edge + step / 2 - even->first) <= even->slack;
    return std::pair(same_start ? stated_edge : even->first - step / 2, step);
  }

  std::optional<GeoTransform> from_listed_cells() {
    const Size size = variable_.size;
    if (size.width < 2 || size.height < 2) return stated_;
    const auto& lines = variable_.listed;
    const auto step = [&](int k) {
      return (lines[k].back() - lines[k].front()) / static_cast<double>(lines[k].size() - 1);
    };
    const GeoTransform found{lines[0][0] - (step(0) + step(1)) / 2, step(0), step(1),
                             lines[2][0] - (step(2) + step(3)) / 2, step(2), step(3)};
    for (const int down : {0, 1}) {
      for (std::size_t k = 0; k < lines[down].size(); ++k) {
        const MapPoint cell = cell_point(found, {lines[down][k], lines[2 + down][k]});
        const auto [own, other] = down == 1 ? std::pair(cell.y, cell.x) : std::pair(cell.x, cell.y);
        if (std::hypot(own - 0.5 - static_cast<double>(k), other - 0.5) <= 0.01) continue;
        result_.uneven = fmt::format(
            "{} has cells that are not evenly spaced; resample it to an even grid, or give "
            "--cell-size.",
            variable_.name);
        return std::nullopt;
      }
    }
    return stated_ && same_grid(found, *stated_, size, 1e-3) ? stated_ : found;
  }

  const CfVariable& variable_;
  const CfAxis& x_;
  const CfAxis& y_;
  std::optional<GeoTransform> stated_;
  CfPlacement& result_;
};

// Returns the factor that converts the axis's coordinates to map units.
double in_map_units(const AxisUnit& unit, OGRSpatialReferenceH crs,
                    std::optional<double> without_crs) {
  double factor = 1;
  if (unit.metres)
    factor = *unit.metres / (crs != nullptr ? linear_unit(crs).value().metres : *without_crs);
  if (unit.degrees && *unit.degrees != 1) factor = *unit.degrees;
  return same_length(factor, 1) ? 1 : factor;
}

}  // namespace

CfPlacement placement_of(const CfVariable& variable, const std::string& known_crs,
                         const InputOptions& options) {
  const bool transposed = is_transposed(variable);
  std::array units{unit_of(transposed ? variable.rows : variable.columns),
                   unit_of(transposed ? variable.columns : variable.rows)};
  for (const CfAxis* axis : {&variable.columns, &variable.rows}) {
    if (!unit_of(*axis).is_other) continue;
    return CfPlacement{
        .place = {.size = variable.size},
        .uneven = fmt::format(
            "{} has {} coordinates in \"{}\", which is no unit that clino knows; give --cell-size.",
            variable.name, axis->name, axis->attributes.text("units"))};
  }
  CfPlacement result{.place = {.size = variable.size,
                               .axis_metres = units[0].metres ? units[0].metres : units[1].metres,
                               .axes_in_degrees = units[0].degrees && units[1].degrees}};

  std::string text = options.crs.value_or(known_crs);
  if (text.empty())
    text =
        crs_in_grid_mapping(variable.mapping, result.place.axis_metres.value_or(1), variable.name);
  if (text.empty()) text = variable.attributes.text({"crs", "crs_wkt", "esri_pe_string"});
  if (!text.empty() && text.find_first_not_of("0123456789") == std::string::npos)
    text = "EPSG:" + text;
  const Crs parsed = text.empty() ? nullptr : parse_crs(text);
  if (!parsed && !text.empty() && !options.crs) {
    throw InputError(
        fmt::format("{} has a CRS that GDAL does not know; give one with --crs.", variable.name),
        "crs");
  }
  OGRSpatialReferenceH crs = unless_placeholder(parsed.get());
  if (crs != nullptr) {
    result.crs = text;
    result.place.crs = horizontal_wkt(crs);
    // Some writers label the axes of a rotated pole as lengths.
    for (AxisUnit& unit : units) {
      if (is_angular(crs)) unit.metres.reset();
    }
  }

  std::optional<GeoTransform> transform = UprightGrid(variable, transposed, result).transform();
  const bool made_up = transform == GeoTransform{0, 1, 0, 0, 0, 1} &&
                       transform == stated_transform(variable) && crs == nullptr;
  if (!transform || made_up) return result;  // rasterio invents an identity transform

  if (crs != nullptr && !is_angular(crs) && result.place.axes_in_degrees && !options.crs &&
      !options.cell_size && within_lon_lat(*transform, variable.size) &&
      variable.rows.attributes.text("units").starts_with("degree")) {
    throw InputError(
        fmt::format("{} has axes in degrees but a projected CRS; give the right one with --crs.",
                    variable.name),
        "crs");
  }
  for (std::size_t k = 0; k < transform->size(); ++k) {
    (*transform)[k] *= in_map_units(units.at(k / 3), crs, result.place.axis_metres);
  }
  const bool has_axes = !variable.rows.centres.empty() && !variable.columns.centres.empty();
  const bool listed = !has_axes && !variable.listed[0].empty();
  result.place.transform =
      transposed && !listed ? through(*transform, {0, 0, 1, 0, 1, 0}) : transform;
  return result;
}

}  // namespace clino
