#include "io/input/raster_file.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"

namespace clino {

namespace {

RasterFile opened_and_surveyed(const Input& input, const OpenOptions& how) {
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
  warn_of_other_bands(file.path, dataset, file.bands, how.options, how.warnings);
  file.survey = survey_dataset(file.path, file.input, file.bands.heights, how);
  if (!file.bands.rgb) file.bands.scale = file.survey.scale.value_or(file.bands.scale);
  file.bands.other_voids = file.survey.voids;
  if (file.bands.nodata_given) file.bands.other_voids.marks.clear();

  const DatasetPlacement& placement = file.survey.placement;
  if (!placement.uneven.empty() && how.needs_distances && !how.options.cell_size)
    throw InputError(placement.uneven);
  file.place = placement.place;
  if (placement.corrected) file.turn = turn_north_up(file.place);
  return file;
}

}  // namespace

RasterFile open_raster_file(const Input& input, const OpenOptions& how) {
  const GdalLog log;
  RasterFile file = log.naming_the_cause([&] { return opened_and_surveyed(input, how); });
  log.require_no_failure<InputError>(fmt::format("{} is damaged", file.path));
  log.pass_warnings_to(how.warnings, file.path);
  return file;
}

std::string crs_in(const RasterFile& file) {
  OGRSpatialReferenceH crs = crs_of(file.input.dataset.get());
  return crs != nullptr && !file.survey.placement.has_crs ? horizontal_wkt(crs) : file.place.crs;
}

}  // namespace clino
