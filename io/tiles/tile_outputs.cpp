#include "io/tiles/tile_outputs.hpp"

#include "core/text.hpp"
#include "io/gdal.hpp"

namespace clino {
namespace {

std::string escaped(const std::string& text) {
  const std::unique_ptr<char, Closer<VSIFree>> xml(CPLEscapeString(text.c_str(), -1, CPLES_XML));
  return xml.get();
}

std::string element(const char* name, const std::string& text, const char* attributes = "") {
  return concat("<", name, attributes, ">", escaped(text), "</", name, ">\n");
}

std::string metadata_xml(const Metadata& items) {
  std::string xml = "<Metadata>\n";
  for (const auto& [key, value] : items)
    xml += element("MDI", value, concat(" key=\"", key, "\"").c_str());
  return xml + "</Metadata>\n";
}

std::string categories_xml(const std::vector<Category>& categories) {
  std::string names = element("Category", "");
  std::string colours = "<Entry c1=\"0\" c2=\"0\" c3=\"0\" c4=\"0\"/>\n";
  for (const auto& [name, colour] : categories) {
    names += element("Category", name);
    colours += concat("<Entry c1=\"", +colour[0], "\" c2=\"", +colour[1], "\" c3=\"", +colour[2],
                      "\" c4=\"255\"/>\n");
  }
  return concat(element("ColorInterp", "Palette"), "<CategoryNames>\n", names,
                "</CategoryNames>\n<ColorTable>\n", colours, "</ColorTable>\n");
}

}  // namespace

std::string extension_for(const std::string& driver) {
  GDALDriverH found = GDALGetDriverByName(driver.c_str());
  const std::string all =
      found != nullptr ? text_of(GDALGetMetadataItem(found, GDAL_DMD_EXTENSIONS, nullptr)) : "";
  return all.empty() ? (uppercase(driver) == "COG" ? ".tif" : ".dat")
                     : concat(".", all.substr(0, all.find(' ')));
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

std::string vrt_over(const std::vector<VrtSource>& sources, const Description& description,
                     const CellFormat& cells, const Metadata& band_metadata) {
  const Georeference& place = description.place;
  const char* type = cells.bytes ? "Byte" : "Float32";
  std::string transform;
  for (const double number : place.transform.value())
    transform += concat(transform.empty() ? "" : ", ", shortest(number));
  std::string xml = concat(
      "<VRTDataset rasterXSize=\"", place.size.width, "\" rasterYSize=\"", place.size.height,
      "\">\n", place.crs.empty() ? "" : element("SRS", place.crs),
      element("GeoTransform", transform), metadata_xml(description.metadata),
      "<VRTRasterBand dataType=\"", type, "\" band=\"1\">\n",
      element("Description", description.band_name), element("NoDataValue", concat(cells.nodata)),
      element("UnitType", description.unit), metadata_xml(band_metadata),
      description.categories.empty() ? "" : categories_xml(description.categories));
  for (const auto& [name, area] : sources) {
    const std::string size = concat("xSize=\"", area.width, "\" ySize=\"", area.height, "\"");
    // With its properties stated, GDAL opens a source only when it needs its cells.
    xml += concat("<SimpleSource>\n", element("SourceFilename", name, " relativeToVRT=\"1\""),
                  element("SourceBand", "1"), "<SourceProperties RasterXSize=\"", area.width,
                  "\" RasterYSize=\"", area.height, "\" DataType=\"", type,
                  "\" BlockXSize=\"256\" BlockYSize=\"256\"/>\n<SrcRect xOff=\"0\" yOff=\"0\" ",
                  size, "/>\n<DstRect xOff=\"", area.x, "\" yOff=\"", area.y, "\" ", size,
                  "/>\n</SimpleSource>\n");
  }
  return xml + "</VRTRasterBand>\n</VRTDataset>\n";
}

}  // namespace clino
