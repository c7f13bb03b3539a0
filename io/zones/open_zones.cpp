#include "io/zones/open_zones.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/input/survey.hpp"
#include "io/zones/kinds.hpp"
#include "io/zones/layers.hpp"

namespace clino {

OpenedZones open_zones(const Questions& questions, const Georeference& dem, Warnings& warnings,
                       const Progress& keep_going) {
  const std::string& path = questions.zones;
  if (path.empty()) return {};
  const GdalLog log;
  const Dataset polygons = open_shapes(path);
  OpenedZones opened;
  if (polygons) {
    opened.files = files_of_shapes(polygons.get(), path);
    opened.zones = read_polygon_zones(polygons.get(), questions, dem, warnings, keep_going);
  } else {
    const OpenedDataset raster{open_raster(path), path, {}};
    log.require<InputError>(raster.dataset && GDALGetRasterCount(raster.dataset.get()) > 0,
                            fmt::format("Cannot open --zones {} as polygons or as a raster", path));
    if (!questions.zone_field.empty()) {
      throw UsageError(
          fmt::format("{} is a raster, which has no fields; leave out --zone-field.", path));
    }
    opened.files =
        survey_dataset(path, raster, 1, {{}, North::grid, false, warnings, keep_going}).files;
    opened.zones = make_raster_zones(raster.dataset.get(), path, dem);
  }
  log.require_no_failure<InputError>(fmt::format("{} is damaged", path));
  log.pass_warnings_to(warnings, path);
  return opened;
}

}  // namespace clino
