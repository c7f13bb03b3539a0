#include "io/input/dem.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/crs.hpp"
#include "io/distance/measure.hpp"
#include "io/input/gdal_source.hpp"
#include "io/input/height_unit.hpp"
#include "io/input/locate.hpp"
#include "io/input/parts.hpp"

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
    throw UsageError(
        concat("--crs ", *options.crs, " is not a CRS that GDAL knows; try one like EPSG:32633."));
  }
  return crs;
}

std::string crs_in_file(const std::string& path, GDALDatasetH dataset,
                        const std::optional<GeoTransform>& transform, Size size,
                        Warnings& warnings) {
  if (OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset)) return horizontal_wkt(crs);
  // A projected netCDF grid may list each cell's longitude and latitude too.
  if (!transform || !axes_say_degrees(dataset) || !within_lon_lat(*transform, size)) return "";
  warnings.add(
      concat(path, " has axes in degrees but no CRS, so WGS 84 is assumed; --crs gives another."));
  const Crs wgs84 = parse_crs("EPSG:4326");
  if (!wgs84) throw InputError("PROJ's database is missing, so WGS 84 is unknown; set PROJ_DATA.");
  return horizontal_wkt(wgs84.get());
}

// A damaged header should fail now, not after the output of a huge raster has been laid out.
void read_corners_if_huge(Source& source) {
  const SourceLayout layout = source.layout();
  if (!layout.concurrent || layout.size.cells() < Index{1} << 30 ||
      layout.block.cells() > Index{1} << 26)
    return;
  float narrow = 0;
  double wide = 0;
  const HeightBuffer cell =
      layout.wide ? HeightBuffer(dense_view(&wide, {1, 1})) : dense_view(&narrow, {1, 1});
  source.read({0, 0, 1, 1}, cell);
  source.read({layout.size.width - 1, layout.size.height - 1, 1, 1}, cell);
}

}  // namespace

std::string name_of(const Input& input) {
  if (input.handle() != nullptr) {
    const std::string name = text_of(GDALGetDescription(input.handle()));
    return name.empty() ? "the dataset" : name;
  }
  if (input.paths().empty()) throw UsageError("There is no input.");
  const std::size_t more = input.paths().size() - 1;
  return concat(input.paths().front(), more > 0 ? concat(" and ", more, " more") : "");
}

Matrix typical_steps(const Dem& dem) {
  const auto [width, height] = dem.place.size;
  for (const int down : {4, 3, 5, 2, 6, 1, 7, 0, 8}) {
    for (const int across : {4, 3, 5, 2, 6, 1, 7, 0, 8}) {
      const MetricField field =
          dem.geometry->over({(width - 1) * across / 8, (height - 1) * down / 8, 1, 1});
      const Metric m = field.view().at(0, 0);
      const Matrix per_step{m.east_per_column, m.east_per_row, m.north_per_column, m.north_per_row};
      if (std::abs(per_step.determinant()) > 0)
        return gradient_matrix(per_step, dem.step.in_metres);
    }
  }
  throw InputError(concat(dem.name, " lies outside its projection's domain; give --cell-size."));
}

Dem open_dem(const Input& given, const Opening& how) {
  const auto& [options, north, needs_distances, warnings, keep_going] = how;
  const std::string path = name_of(given);
  register_drivers();
  const GdalLog log;
  const ThreadSetting no_index_file("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
  const Crs user_crs = given_crs(options);

  Located input =
      given.handle() != nullptr ? borrow(given.handle()) : locate(path, warnings, keep_going);
  GDALDatasetH dataset = input.dataset.get();
  const Size size = raster_size(dataset);
  const Bands bands = choose_bands(path, dataset, options);
  if (size.cells() > max_raster_cells) {
    throw InputError(concat(path, " claims to be ", size.width, " x ", size.height,
                            " cells, over the limit of 2^46, so its header is probably damaged."));
  }
  const Parts parts = survey_parts(path, input, bands.heights, keep_going);

  Dem dem{.name = path};
  dem.files = parts.files;
  dem.place = {size, transform_of(dataset), ""};
  dem.place.crs = user_crs ? horizontal_wkt(user_crs.get())
                           : crs_in_file(path, dataset, dem.place.transform, size, warnings);

  const Crs crs = dem.place.crs.empty() ? nullptr : parse_crs(dem.place.crs);
  const HeightScale scale =
      height_scale(path, {options, user_crs.get(), crs.get(), parts.units, bands.scale}, warnings);
  Measure measure{std::make_unique<UniformGeometry>(north_up_metric(1, 1))};
  try {
    measure = measure_distances(path, dem.place, crs.get(), scale.step.in_metres, options, north,
                                warnings);
  } catch (const InputError&) {
    if (needs_distances) throw;
  }
  dem.step = scale.step;
  dem.cell_area = measure.cell_area;
  dem.height_unit = scale.unit;
  dem.distance = measure.distance;
  dem.geometry = std::move(measure.geometry);

  auto source = std::make_unique<GdalSource>(path, std::move(input), bands, parts.block,
                                             measure.wrap_columns, warnings);
  read_corners_if_huge(*source);
  dem.source = std::move(source);

  log.require<InputError>(true, concat(path, " is damaged"));
  log.pass_warnings_to(warnings, path);
  return dem;
}

}  // namespace clino
