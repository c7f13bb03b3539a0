#include "io/gdaldem/as_gdaldem.hpp"

#include <gdal_utils.h>

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "io/input/gdal_source.hpp"
#include "io/input/raster_file.hpp"
#include "io/output/raster_writer.hpp"

namespace clino {
namespace {

// The band's unit in metres as gdaldem reads it. gdaldem knows fewer spellings than clino does.
double metres_in_unit(GDALRasterBandH band) {
  const std::string unit = lowercase(text_of(GDALGetRasterUnitType(band)));
  if (is_one_of(unit, {"ft", "foot", "feet", "foot (international)"})) return 0.3048;
  return is_one_of(unit, {"us-ft", "foot_us", "us survey foot"}) ? 1200.0 / 3937 : 1;
}

CellSize default_scale(GDALDatasetH dataset, int band, const Georeference& place) {
  OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
  const double unit = metres_in_unit(GDALGetRasterBand(dataset, band));
  if (crs != nullptr && OSRIsProjected(crs) != 0) {
    const double both = OSRGetLinearUnits(crs, nullptr) / unit;
    return {both, both};
  }
  if (crs == nullptr || OSRIsGeographic(crs) == 0 || !place.transform) return {1, 1};
  const double radians = OSRGetAngularUnits(crs, nullptr);
  const double y = radians * OSRGetSemiMajor(crs, nullptr) / unit;
  const double middle =
      map_point(*place.transform, 0, static_cast<double>(place.size.height) / 2).y;
  return {y * std::cos(radians * middle), y};
}

std::vector<Matrix> correct_metrics(const RasterFile& file, const OpenOptions& how) try {
  const Dem dem = resolve_dem(file.path, file.place, file.heights(), how);
  const auto [width, height] = dem.place.size;
  std::vector<Matrix> metrics;
  for (const Index half : {0, 1, 2}) {
    const Matrix one = metric_at(dem, (width - 1) * half / 2, (height - 1) * half / 2);
    if (std::abs(one.determinant()) > 0) metrics.push_back(one);
  }
  return metrics;
} catch (const InputError&) {
  return {};
}

bool is_rotated(const GeoTransform& transform) {
  return transform[2] != 0 || transform[4] != 0;
}

void warp_to_north_up(RasterFile& file, const InputOptions& options, const GdalLog& log) {
  std::vector<std::string> words{"-of", "VRT"};
  const auto [width, height] = file.place.size;
  GeoTransform& transform = *file.place.transform;
  if (!is_rotated(transform)) {  // an older GDAL would make the cells square
    const auto far = map_point(transform, static_cast<double>(width), static_cast<double>(height));
    words.insert(words.end(), {"-ts", fmt::to_string(width), fmt::to_string(height), "-te"});
    for (const double edge :
         {std::min(transform[0], far.x), transform[3], std::max(transform[0], far.x), far.y})
      words.emplace_back(CPLSPrintf("%.17g", edge));
  }
  const std::unique_ptr<GDALWarpAppOptions, Closer<GDALWarpAppOptionsFree>> how(
      GDALWarpAppOptionsNew(list_of(words).List(), nullptr));
  GDALDatasetH source = file.input.dataset.get();
  Dataset warped(how ? GDALWarp("", nullptr, 1, &source, how.get(), nullptr) : nullptr);
  log.require<InputError>(warped && GDALGetGeoTransform(warped.get(), transform.data()) == CE_None,
                          fmt::format("Cannot turn {} north-up", file.path));
  GDALReleaseDataset(file.input.dataset.release());  // the warped dataset holds a reference
  file.place.size = raster_size(warped.get());
  file.bands = choose_bands(file.path, warped.get(), options);
  file.survey.block.reset();
  for (DeflateSource& one : file.survey.to_verify) one.to_input.reset();
  file.input = {std::move(warped)};
}

}  // namespace

SeenByGdaldem open_as_gdaldem(const std::string& path, int band, Warps warps, Warnings& warnings,
                              const Progress& keep_going) {
  register_drivers();
  const GdalLog log;
  const InputOptions options{.band = band, .trust_heights = true};
  Warnings suppressed;
  RasterFile file = open_raster_file(path, {options, North::grid, false, suppressed, keep_going});
  const bool misplaced = file.survey.placement.corrected;
  const Georeference right_place = file.place;
  file.place = placement_by_gdal(file.input.dataset.get()).place;
  file.turn = {};
  file.bands.other_voids = {};
  const auto& transform = file.place.transform;
  const bool resampled = transform && warps != Warps::none && is_rotated(*transform);
  if (resampled || (transform && warps == Warps::rotated_and_south_up && (*transform)[5] > 0))
    warp_to_north_up(file, options, log);
  GDALDatasetH dataset = file.input.dataset.get();
  OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
  SeenByGdaldem dem{
      .place = {file.place.size, file.place.transform, crs != nullptr ? wkt_of(crs) : ""},
      .scale = default_scale(dataset, band, file.place),
      .files = file.survey.files,
      .masked = file.bands.masked || file.bands.alpha != 0,
      .packed = file.bands.scale != 1,
      .resampled = resampled,
      .misplaced = misplaced};
  file.place.axis_metres = right_place.axis_metres;
  file.place.crs = unless_placeholder(crs) != nullptr ? dem.place.crs : "";
  dem.correct_metrics = correct_metrics(file, {options, North::grid, true, suppressed, keep_going});
  file.bands.masked = false;
  file.bands.alpha = 0;
  dem.source = std::make_unique<GdalSource>(
      std::move(file), 0, HeightRules{.mode = HeightRules::Mode::warn, .input = path}, warnings);
  log.require_no_hidden_failure();
  log.pass_warnings_to(warnings, path);
  return dem;
}

void colour_relief(const ReliefRequest& request, Warnings& warnings, const Progress& progress) {
  register_drivers();
  const GdalLog log;
  // Open the input by its absolute path, because a VRT output is made in one folder and then moved
  // to another.
  std::error_code error;
  const std::string input = std::filesystem::exists(request.input, error)
                                ? absolute_path(request.input, error).string()
                                : request.input;
  const RasterFile file = open_raster_file(
      input,
      {{.band = request.band, .trust_heights = true}, North::grid, false, warnings, progress});
  Commit commit(InputFiles({file.survey.files, {input_file(request.colours)}}));
  commit.inputs().refuse_to_destroy(request.output, request.output);
  const std::string driver = driver_for(request.output, request.writing);
  const StagedFile& staged = commit.stage(
      {.path = request.output, .overwrite = true, .driver = driver, .is_raster = driver != "VRT"});

  std::vector<std::string> words = request.flags;
  words.insert(words.end(), {"-b", fmt::to_string(request.band), "-of", driver});
  for (const std::string& pair : request.writing.creation_options)
    words.insert(words.end(), {"-co", pair});
  const std::unique_ptr<GDALDEMProcessingOptions, Closer<GDALDEMProcessingOptionsFree>> options(
      GDALDEMProcessingOptionsNew(list_of(words).List(), nullptr));
  log.require<UsageError>(options != nullptr, "GDAL refuses these flags");
  ProgressRelay relay(progress);
  GDALDEMProcessingOptionsSetProgress(options.get(), ProgressRelay::ask, &relay);
  Dataset made(GDALDEMProcessing(staged.file().c_str(), file.input.dataset.get(), "color-relief",
                                 request.colours.c_str(), options.get(), nullptr));
  const bool created = made != nullptr;
  made.reset();
  relay.rethrow();
  log.require<OutputError>(created, fmt::format("Cannot make {}", request.output));
  log.pass_warnings_to(warnings, request.output);
  commit.publish(progress);
}

}  // namespace clino
