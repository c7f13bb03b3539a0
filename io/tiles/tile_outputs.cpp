#include "io/tiles/tile_outputs.hpp"

#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {

std::string extension_for(const std::string& driver) {
  GDALDriverH found = GDALGetDriverByName(driver.c_str());
  const std::string all =
      found != nullptr ? text_of(GDALGetMetadataItem(found, GDAL_DMD_EXTENSIONS, nullptr)) : "";
  return all.empty() ? (uppercase(driver) == "COG" ? ".tif" : ".dat")
                     : fmt::format(".{}", all.substr(0, all.find(' ')));
}

std::optional<Metadata> metadata_in(const std::string& path) {
  const GdalLog log;
  const auto quick = without_listing_folder(path);
  const Dataset dataset = open_raster(path);
  if (!dataset || GDALGetRasterCount(dataset.get()) == 0) return std::nullopt;
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  const auto [width, height] = raster_size(dataset.get());
  float last = 0;
  if (!read_cells(band, {width - 1, height - 1, 1, 1}, &last, GDT_Float32, 1) || log.failed())
    return std::nullopt;
  Metadata items;
  for (GDALMajorObjectH owner : {dataset.get(), band}) {
    for (const std::string& item : strings_of(GDALGetMetadata(owner, nullptr))) {
      const std::size_t equals = item.find('=');
      items[item.substr(0, equals)] = item.substr(equals + 1);
    }
  }
  return items;
}

}  // namespace clino
