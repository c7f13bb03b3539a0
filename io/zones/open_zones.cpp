#include "io/zones/open_zones.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/input/parts.hpp"
#include "io/zones/kinds.hpp"

namespace clino {

OpenedZones open_zones(const Questions& questions, const Georeference& dem, Warnings& warnings,
                       const Progress& keep_going) {
  const std::string& path = questions.zones;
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
    opened.files = take_strings(GDALGetFileList(polygons.get()));
    opened.files.push_back(path);
    for (std::string& file : opened.files) file = file_on_disk(file);
    opened.zones = read_polygon_zones(polygons.get(), questions, dem, warnings, keep_going);
  } else {
    const Located raster{open_raster(path), path, {}};
    log.require<InputError>(raster.dataset && GDALGetRasterCount(raster.dataset.get()) > 0,
                            concat("Cannot open --zones ", path, " as polygons or as a raster"));
    if (!questions.zone_field.empty()) {
      throw UsageError(concat(path, " is a raster, which has no fields; leave out --zone-field."));
    }
    opened.files = survey_parts(path, raster, 1, keep_going).files;
    opened.zones = make_raster_zones(raster.dataset.get(), path, dem);
  }
  log.require<InputError>(true, concat(path, " is damaged"));
  log.pass_warnings_to(warnings, path);
  return opened;
}

}  // namespace clino
