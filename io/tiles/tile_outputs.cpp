#include "io/tiles/tile_outputs.hpp"

#include <filesystem>

#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "gdal/session.hpp"
#include "io/input/open_dataset.hpp"
#include "io/input/web_tile.hpp"

namespace clino {

std::string extension_for(const std::string& driver) {
  GDALDriverH found = GDALGetDriverByName(driver.c_str());
  const std::string all =
      found != nullptr ? text_of(GDALGetMetadataItem(found, GDAL_DMD_EXTENSIONS, nullptr)) : "";
  return all.empty() ? (uppercase(driver) == "COG" ? ".tif" : ".dat")
                     : fmt::format(".{}", all.substr(0, all.find(' ')));
}

std::string stem_of(const std::string& path) {
  if (const auto tile = has_raster_extension(path) ? std::nullopt : web_tile_at(path))
    return fmt::format("{}_{}_{}", tile->zoom, tile->x, tile->y);
  std::filesystem::path name =
      std::filesystem::path(path.substr(0, is_remote(path)            ? path.find('?')
                                           : path.starts_with("/vsi") ? path.rfind('?')
                                                                      : path.npos))
          .filename();
  if (is_one_of(lowercase(name.extension().string()), {".zip", ".gz"})) name = name.stem();
  std::string stem = name.stem();
  // XML has no way to write these, so no VRT could name the file.
  std::ranges::replace_if(stem, [](unsigned char c) { return c < ' '; }, '_');
  return with_valid_utf8(stem);
}

bool is_clinos(GDALDatasetH dataset) {
  return std::ranges::any_of(metadata_of(dataset),
                             [](const auto& item) { return item.first.ends_with(product_key); });
}

std::optional<Metadata> metadata_in(const std::string& path) {
  const GdalLog log;
  const auto quick = without_listing_folder(path);
  // If the network fails, nothing is known of the file, which must then not be replaced.
  const Dataset dataset = log.naming_the_cause([&] { return open_raster(path); });
  if (!dataset || GDALGetRasterCount(dataset.get()) == 0) return std::nullopt;
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  const auto [width, height] = raster_size(dataset.get());
  float last = 0;
  if (!read_cells(band, {width - 1, height - 1, 1, 1}, &last, GDT_Float32, 1) || log.failed())
    return std::nullopt;
  Metadata items;
  for (GDALMajorObjectH owner : {dataset.get(), band}) {
    for (const auto& [key, value] : metadata_of(owner)) {
      items[key.substr(key.find('#') + 1)] = value;  // netCDF's have the variable's name in front
    }
  }
  return items;
}

}  // namespace clino
