#include "io/zones/open_zones.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/input/survey.hpp"
#include "io/zones/kinds.hpp"
#include "io/zones/layers.hpp"

namespace clino {

ZoneGrid::ZoneGrid(const Dem& dem)
    : place(dem.place),
      wanted(dem.area.value_or(whole(dem.place.size))),
      steps(dem.cell_area ? std::optional(typical_steps(dem)) : std::nullopt),
      cell_area(dem.cell_area.value_or(0)) {}

OpenedZones open_zones(const Questions& questions, const Dem& dem, Warnings& warnings,
                       const Progress& keep_going, bool keeps_shapes) {
  return questions.zones.empty()
             ? OpenedZones()
             : open_zones(questions, ZoneGrid(dem), warnings, keep_going, keeps_shapes);
}

OpenedZones open_zones(const Questions& questions, const ZoneGrid& grid, Warnings& warnings,
                       const Progress& keep_going, bool keeps_shapes) {
  const std::string& path = questions.zones;
  if (path.empty()) return {};
  register_drivers();
  const GdalLog log;
  const Dataset shapes = open_shapes(path);
  OpenedZones opened;
  if (shapes) {
    opened.files = files_of_shapes(shapes.get(), path);
    const auto kept = keeps_shapes ? std::make_shared<KeptShapes>() : nullptr;
    opened.zones =
        read_vector_zones(shapes.get(), questions, grid, warnings, keep_going, kept.get());
    opened.shapes = kept;
  } else {
    const OpenedDataset raster{open_raster(path), path, {}};
    log.require_read(raster.dataset && GDALGetRasterCount(raster.dataset.get()) > 0,
                     fmt::format("Cannot open --zones {} as shapes, as a table with columns x and "
                                 "y or lon and lat, or as a raster",
                                 path));
    if (!questions.zone_field.empty()) {
      throw UsageError(
          fmt::format("{} is a raster, which has no fields; leave out --zone-field.", path),
          "zone-field");
    }
    if (!questions.zone_layer.empty())
      throw UsageError(
          fmt::format("{} is a raster, which has no layers; leave out --zone-layer.", path),
          "zone-layer");
    opened.files =
        survey_dataset(path, raster, 1,
                       {{.trust_heights = true}, North::grid, false, warnings, keep_going})
            .files;
    opened.zones = make_raster_zones(raster.dataset.get(), path, grid.place);
  }
  // A vector driver reports an unreadable feature only in GDAL's log.
  if (shapes) log.require_no_failure<InputError>(fmt::format("{} is damaged", path));
  log.pass_warnings_to(warnings, path);
  return opened;
}

std::unique_ptr<Zones> zones_over(const OpenedZones& first, const Questions& questions,
                                  const Dem& dem, Warnings& warnings, const Progress& keep_going) {
  if (!first.shapes) return open_zones(questions, dem, warnings, keep_going).zones;
  const GdalLog suppressed;  // shapes that cannot be placed were reported for the first grid
  return place_kept_shapes(*first.shapes, questions, ZoneGrid(dem), keep_going);
}

}  // namespace clino
