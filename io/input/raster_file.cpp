#include "io/input/raster_file.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/distance/measure.hpp"
#include "io/input/height_unit.hpp"

namespace clino {
namespace {

std::optional<GeoTransform> transform_of(GDALDatasetH dataset) {
  GeoTransform transform{};
  if (GDALGetGeoTransform(dataset, transform.data()) != CE_None) return std::nullopt;
  // Some drivers answer with the identity when the file says nothing.
  const bool placeholder =
      transform == GeoTransform{0, 1, 0, 0, 0, 1} && GDALGetSpatialRef(dataset) == nullptr;
  return placeholder ? std::nullopt : std::optional(transform);
}

// netCDF's axes carry units of their own, such as x#units=degrees_east.
bool axes_say_degrees(GDALDatasetH dataset) {
  bool east = false;
  bool north = false;
  for (const std::string& item : strings_of(GDALGetMetadata(dataset, nullptr))) {
    std::string text = lowercase(item);
    std::erase_if(text, [](char c) { return c == '_' || c == ' ' || c == 's'; });
    east |= contains(text, "#unit=degreee");
    north |= contains(text, "#unit=degreen");
  }
  return east && north;
}

Crs given_crs(const InputOptions& options) {
  if (!options.crs) return nullptr;
  Crs crs = parse_crs(*options.crs);
  if (!crs) {
    throw UsageError(fmt::format("--crs {} is not a CRS that GDAL knows; try one like EPSG:32633.",
                                 *options.crs));
  }
  return crs;
}

}  // namespace

RasterFile open_raster_file(const Input& input, const OpenOptions& how) {
  const ThreadSetting no_index_file("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
  RasterFile file{name_of(input)};
  file.input = input.handle() != nullptr ? borrow(input.handle())
                                         : open_dataset(file.path, how.warnings, how.keep_going);
  GDALDatasetH dataset = file.input.dataset.get();
  const Size size = raster_size(dataset);
  file.bands = choose_bands(file.path, dataset, how.options);
  if (size.cells() > max_raster_cells) {
    throw InputError(fmt::format(
        "{} claims to be {} x {} cells, over the limit of 2^46, so its header is probably damaged.",
        file.path, size.width, size.height));
  }
  file.survey = survey_dataset(file.path, file.input, file.bands.heights, how.keep_going);
  file.place = {size, transform_of(dataset), ""};
  return file;
}

std::string crs_in(const RasterFile& file, Warnings& warnings) {
  GDALDatasetH dataset = file.input.dataset.get();
  if (OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset)) return horizontal_wkt(crs);
  // A projected netCDF grid may list each cell's longitude and latitude too.
  const auto& [size, transform, crs] = file.place;
  if (!transform || !axes_say_degrees(dataset) || !within_lon_lat(*transform, size)) return "";
  warnings.add(fmt::format(
      "{} has axes in degrees but no CRS, so WGS 84 is assumed; --crs gives another.", file.path));
  const Crs wgs84 = parse_crs("EPSG:4326");
  if (!wgs84) throw InputError("PROJ's database is missing, so WGS 84 is unknown; set PROJ_DATA.");
  return horizontal_wkt(wgs84.get());
}

Dem settle_dem(const std::string& name, Georeference place, const std::vector<StatedUnit>& units,
               double band_scale, const OpenOptions& how) {
  const InputOptions& options = how.options;
  const Crs user_crs = given_crs(options);
  if (user_crs) place.crs = horizontal_wkt(user_crs.get());
  const Crs crs = place.crs.empty() ? nullptr : parse_crs(place.crs);
  const HeightScale scale =
      height_scale(name, {options, user_crs.get(), crs.get(), units, band_scale}, how.warnings);

  Distances measure{std::make_unique<UniformMetric>(north_up_metric(1, 1))};
  try {
    measure = measure_distances(name, place, crs.get(), scale.step.in_metres, options, how.north,
                                how.warnings);
  } catch (const InputError&) {
    if (how.needs_distances) throw;
  }
  return {.name = name,
          .metric_source = std::move(measure.metric_source),
          .place = std::move(place),
          .wrap_columns = measure.wrap_columns,
          .distance = measure.distance,
          .cell_area = measure.cell_area,
          .step = scale.step,
          .height_unit = scale.unit};
}

}  // namespace clino
