#include "io/output/description.hpp"

#include <fmt/format.h>

#include "gdal/calls.hpp"
#include "geo/crs.hpp"
#include "io/tiff/late_metadata.hpp"

namespace clino {
namespace {

bool describe_categories(GDALRasterBandH band, const std::vector<Category>& categories) {
  std::vector<std::string> names{""};
  bool good = set_colours(band, categories);
  for (const Category& one : categories) {
    // The names are also stored as band metadata, because GDAL keeps category names in a side file,
    // which is easily separated from the raster.
    good = good && GDALSetMetadataItem(band, fmt::format("CLASS_{}", names.size()).c_str(),
                                       one.name.c_str(), nullptr) == CE_None;
    names.push_back(one.name);
  }
  return good && GDALSetRasterCategoryNames(band, list_of(names).List()) == CE_None;
}

bool set_metadata(GDALMajorObjectH object, const Metadata& items) {
  return std::ranges::all_of(items, [&](const auto& item) {
    return GDALSetMetadataItem(object, item.first.c_str(), item.second.c_str(), nullptr) == CE_None;
  });
}

bool describe_band(GDALRasterBandH band, const Description& description, const CellFormat& cells) {
  GDALSetDescription(band, description.band_name.c_str());
  return (!cells.nodata_tagged ||
          GDALSetRasterNoDataValue(band, cells.stored_nodata()) == CE_None) &&
         (cells.packing.scale == 1 || GDALSetRasterScale(band, cells.packing.scale) == CE_None) &&
         GDALSetRasterUnitType(band, description.unit.c_str()) == CE_None &&
         (description.categories.empty() || describe_categories(band, description.categories)) &&
         (description.late_metadata_bytes == 0 ||
          set_metadata(band,
                       {{placeholder_key, std::string(description.late_metadata_bytes, '_')}}));
}

}  // namespace

bool set_colours(GDALRasterBandH band, const std::vector<Category>& categories) {
  const std::unique_ptr<void, Closer<GDALDestroyColorTable>> table(GDALCreateColorTable(GPI_RGB));
  const GDALColorEntry of_voids{0, 0, 0, 0};
  GDALSetColorEntry(table.get(), 0, &of_voids);
  for (int number = 1; const auto& [name, colour, is_clear] : categories) {
    const GDALColorEntry entry{colour[0], colour[1], colour[2], is_clear ? short{0} : short{255}};
    GDALSetColorEntry(table.get(), number++, &entry);
  }
  return GDALSetRasterColorTable(band, table.get()) == CE_None;
}

Metadata items_of_band(GDALDatasetH dataset, int band) {
  Metadata items;
  for (GDALMajorObjectH owner : {dataset, GDALGetRasterBand(dataset, band)}) {
    for (const auto& [key, value] : metadata_of(owner))
      items[key.substr(key.find('#') + 1)] = value;
  }
  return items;
}

std::string variable_name_of(std::string band_name) {
  std::ranges::replace_if(
      band_name, [](unsigned char c) { return std::isalnum(c) == 0 || c > 127; }, '_');
  return band_name;
}

bool describe_dataset(GDALDatasetH dataset, const Description& description,
                      const CellFormat& cells) {
  bool good = !description.bands.empty() ||
              describe_band(GDALGetRasterBand(dataset, 1), description, cells);
  for (int number = 1; const Description& own : description.bands) {
    GDALRasterBandH band = GDALGetRasterBand(dataset, number++);
    good = good && describe_band(band, own, cells) && set_metadata(band, own.metadata);
  }
  if (auto transform = description.place.transform) {
    good = good && GDALSetGeoTransform(dataset, transform->data()) == CE_None;
  }
  if (!description.place.crs.empty()) {
    const Crs crs = parse_crs(description.place.crs);
    good = good && crs && GDALSetSpatialRef(dataset, crs.get()) == CE_None;
  }
  return good && set_metadata(dataset, description.metadata);
}

}  // namespace clino
