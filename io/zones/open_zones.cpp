#include "io/zones/open_zones.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/input/subdataset.hpp"
#include "io/input/survey.hpp"
#include "io/zones/kinds.hpp"

namespace clino {

OpenedZones open_zones(const Questions& questions, const Georeference& dem, Warnings& warnings,
                       const Progress& keep_going) {
  const std::string& path = questions.zones;
  if (path.empty()) return {};
  Dataset polygons;
  {
    const GdalLog unheard;  // it may be a raster
    polygons.reset(GDALOpenEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
    // A grid in text opens as a table, but one without shapes.
    bool has_shapes = false;
    for (int k = 0; polygons && k < GDALDatasetGetLayerCount(polygons.get()); ++k) {
      has_shapes |= OGR_L_GetGeomType(GDALDatasetGetLayer(polygons.get(), k)) != wkbNone;
    }
    if (!has_shapes) polygons.reset();
  }
  const GdalLog log;
  OpenedZones opened;
  if (polygons) {
    opened.files = {input_file(file_on_disk(path))};
    for (const std::string& file : take_strings(GDALGetFileList(polygons.get())))
      opened.files.push_back(input_file(file_on_disk(file)));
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
