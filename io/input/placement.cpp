#include "io/input/placement.hpp"

#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/matrix.hpp"
#include "io/input/cf_file.hpp"

namespace clino {
namespace {

GeoTransform upside_down(const GeoTransform& transform, Index height) {
  return through(transform, {0, 1, 0, static_cast<double>(height), 0, -1});
}

}  // namespace

DatasetPlacement placement_by_gdal(GDALDatasetH dataset) {
  Georeference place{raster_size(dataset)};
  // Some drivers answer with the identity when the file says nothing.
  if (GeoTransform transform{};
      GDALGetGeoTransform(dataset, transform.data()) == CE_None &&
      (transform != GeoTransform{0, 1, 0, 0, 0, 1} || crs_of(dataset) != nullptr)) {
    place.transform = transform;
  }
  // A FARSITE landscape file states its linear unit in metadata. Text grids and copies of netCDF
  // files mark axes in degrees with "#units" items.
  const Attributes metadata(metadata_of(dataset));
  if (const auto unit = parse_length_unit(metadata.text("LINEAR_UNIT")))
    place.axis_metres = unit->metres;
  const auto says = [&](const char* way) {
    return std::ranges::any_of(metadata_of(dataset), [&](const auto& item) {
      return item.first.ends_with("#units") &&
             role_of({"", Attributes({{"units", item.second}})}) == role_of({way});
    });
  };
  // A projected netCDF grid may list each cell's longitude and latitude too.
  place.axes_in_degrees =
      place.transform && says("x") && says("y") && within_lon_lat(*place.transform, place.size);
  return {place};
}

DatasetPlacement placement_by_axes(GDALDatasetH dataset, const CfVariable& variable,
                                   const InputOptions& options) {
  DatasetPlacement by_gdal = placement_by_gdal(dataset);
  OGRSpatialReferenceH crs = crs_of(dataset);
  // If the file lists each cell's longitude and latitude, GDAL's CRS may describe those and not the
  // axes.
  const bool of_the_axes = crs != nullptr && !(is_angular(crs) && unit_of(variable.columns).metres);
  // GDAL versions disagree on the unit of the false easting when the axes are not in metres.
  const bool doubtful = unit_of(variable.columns).metres.value_or(1) != 1 &&
                        variable.mapping.number("false_easting").has_value();
  CfPlacement found = placement_of(variable, of_the_axes && !doubtful ? wkt_of(crs) : "", options);
  if (!found.place.transform && found.uneven.empty()) return by_gdal;

  Georeference& place = found.place;
  if (!place.transform) return {place, true, true, found.uneven};
  if (gdal_reverses_rows(dataset))
    place.transform = upside_down(*place.transform, place.size.height);
  if (const auto& theirs = by_gdal.place.transform) {
    for (const double shift : {0, -360}) {  // GDAL moves a grid that lies past 180 degrees
      GeoTransform ours = *place.transform;
      if (place.axes_in_degrees) ours[0] += shift;
      if (!same_grid(ours, *theirs, place.size, std::max(found.slack, 1e-3))) continue;
      place.transform = theirs;
      return {place, true};
    }
  }
  return {place, true, true};
}

DatasetPlacement converted_to_crs_unit(OGRSpatialReferenceH crs, DatasetPlacement placement) {
  Georeference& place = placement.place;
  const auto unit = crs != nullptr ? linear_unit(crs) : std::nullopt;
  if (!unit || !place.transform || same_length(place.axis_metres.value(), unit->metres))
    return placement;
  for (double& number : *place.transform) number *= place.axis_metres.value() / unit->metres;
  place.axis_metres = unit->metres;
  placement.corrected = true;
  return placement;
}

bool is_misreading(const GeoTransform& given, const GeoTransform& right, Size size,
                   double axis_metres) {
  if (same_grid(given, right, size)) return false;
  const auto steps = [](const GeoTransform& grid) -> std::pair<double, double> {
    return std::minmax({std::hypot(grid[1], grid[4]), std::hypot(grid[2], grid[5])});
  };
  const GeoTransform far_corner = through(
      right, {static_cast<double>(size.width), 1, 0, static_cast<double>(size.height), 0, 1});
  return std::ranges::any_of(std::array{1.0, axis_metres, 1 / axis_metres}, [&](double scale) {
    const auto close = [&](double theirs, double ours) {
      return std::abs(theirs * scale - ours) < 0.01 * steps(right).first;
    };
    // Compare only the y of the corner, since GDAL may subtract 360 from any x.
    const auto starts_on_axis = [&](int axis) {
      return close(given[3], right[axis]) || close(given[3], far_corner[axis]);
    };
    return close(steps(given).first, steps(right).first) &&
           close(steps(given).second, steps(right).second) &&
           (starts_on_axis(3) ? axis_metres != 1 : starts_on_axis(0));
  });
}

Reorientation turn_north_up(Georeference& place) {
  Reorientation turn;
  if (!place.transform) return turn;
  GeoTransform& transform = *place.transform;
  turn.transposed = transform[1] == 0 && transform[5] == 0;
  if (turn.transposed) {
    transform = through(transform, {0, 0, 1, 0, 1, 0});
    place.size = {place.size.height, place.size.width};
  }
  turn.upside_down = transform[5] > 0;
  if (turn.upside_down) transform = upside_down(transform, place.size.height);
  return turn;
}

}  // namespace clino
