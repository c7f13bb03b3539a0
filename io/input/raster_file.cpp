#include "io/input/raster_file.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/network/mounts.hpp"
#include "geo/crs.hpp"
#include "io/input/web_tile.hpp"

namespace clino {

namespace {

RasterFile opened_and_surveyed(const Input& input, const OpenOptions& how) {
  RasterFile file{name_of(input)};
  file.input = input.handle() != nullptr
                   ? wrap_callers_dataset(input.handle())
                   : open_dataset(file.path, how.threads, how.warnings, how.keep_going);
  GDALDatasetH dataset = file.input.dataset.get();
  const Size size = raster_size(dataset);
  file.bands = choose_bands(file.path, dataset, how.options);
  if (size.cells() > max_raster_cells) {
    throw InputError(fmt::format(
        "{} claims to be {} x {} cells, over the limit of 2^46, so its header is probably damaged.",
        file.path, size.width, size.height));
  }
  warn_of_other_bands(file.path, dataset, file.bands, how.options, how.warnings);
  file.survey = survey_dataset(file.path, file.input, file.bands.heights, how);
  if (!file.bands.rgb) file.bands.scale = file.survey.scale.value_or(file.bands.scale);
  file.bands.other_voids = file.survey.voids;
  if (file.bands.nodata_given) file.bands.other_voids.marks.clear();
  if (how.options.trust_heights && std::isnan(how.options.nodata.value_or(0)))
    file.bands.other_voids = {};  // --src-nodata none

  const DatasetPlacement& placement = file.survey.placement;
  if (!placement.uneven.empty() && how.needs_distances && !how.options.cell_size)
    throw InputError(placement.uneven);
  file.place = placement.place;
  if (placement.corrected) file.turn = turn_north_up(file.place);
  if (const auto tile =
          how.options.rgb && !file.place.transform && !how.options.cell_size
              ? web_tile_at(file.input.gdal_path.empty() || mounted_at(file.input.gdal_path)
                                ? file.path
                                : file.input.gdal_path)
              : std::nullopt)
    file.place = place_of(*tile, size);
  return file;
}

}  // namespace

RasterFile open_raster_file(const Input& input, const OpenOptions& how) {
  const GdalLog log;
  RasterFile file = log.with_root_cause([&] { return opened_and_surveyed(input, how); });

  log.pass_warnings_to(how.warnings, file.path);
  return file;
}

std::string crs_in(const RasterFile& file) {
  OGRSpatialReferenceH crs = crs_of(file.input.dataset.get());
  return crs != nullptr && !file.survey.placement.has_crs ? horizontal_wkt(crs) : file.place.crs;
}

}  // namespace clino
