#include "io/report/report_format.hpp"

#include <array>

#include "clino/errors.hpp"
#include "core/platform/path.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

using ReportKind = ReportFormat::Kind;
using HeldShapes = ReportFormat::Shapes;

// SQLite allows 2000 columns, of which the feature ID and the geometry take two.
constexpr Index database_columns = 1998;

constexpr ReportFormat shapefile(std::string_view endings, bool is_archive) {
  return {.endings = endings,
          .driver = "ESRI Shapefile",
          .shapes = HeldShapes::one_kind,
          .layer_option = "ENCODING=UTF-8",
          .names_layers = false,
          .is_archive = is_archive,
          .most_columns = 255,
          .longest_name = 10,
          .longest_text = 254};
}

constexpr ReportFormat workbook(std::string_view endings, const char* driver) {
  return {.endings = endings,
          .driver = driver,
          .shapes = HeldShapes::none,
          .is_xml = true,
          .is_archive = true,
          .most_columns = 2000,
          .most_rows = (1 << 20) - 1,
          .longest_text = 32767};
}

// GDAL's other driver for KML, LIBKML, takes quadratic time and does not escape "]]>".
constexpr std::array formats_of_reports{
    ReportFormat{.endings = "csv txt dat", .kind = ReportKind::text, .names_layers = false},
    ReportFormat{
        .endings = "tsv", .kind = ReportKind::text, .separator = '\t', .names_layers = false},
    ReportFormat{.endings = "json", .kind = ReportKind::json, .names_layers = false},
    ReportFormat{
        .endings = "gpkg", .driver = "GPKG", .is_database = true, .most_columns = database_columns},
    ReportFormat{.endings = "sqlite db",
                 .driver = "SQLite",
                 .layer_option = "LAUNDER=NO",
                 .is_database = true,
                 .most_columns = database_columns},
    ReportFormat{.endings = "geojson", .driver = "GeoJSON"},
    ReportFormat{.endings = "geojsonl geojsons",
                 .driver = "GeoJSONSeq",
                 .shapes = HeldShapes::lon_lat,
                 .names_layers = false},
    ReportFormat{.endings = "fgb", .driver = "FlatGeobuf"},
    ReportFormat{.endings = "parquet", .driver = "Parquet", .names_layers = false},
    shapefile("shp", false),
    shapefile("shp.zip shz", true),
    ReportFormat{.endings = "gml", .driver = "GML", .is_xml = true},
    ReportFormat{.endings = "kml", .driver = "KML", .shapes = HeldShapes::lon_lat, .is_xml = true},
    ReportFormat{.endings = "kmz",
                 .driver = "KML",
                 .shapes = HeldShapes::lon_lat,
                 .is_xml = true,
                 .is_archive = true},
    workbook("xlsx", "XLSX"),
    workbook("ods", "ODS"),
    ReportFormat{.endings = "mif tab",
                 .driver = "MapInfo File",
                 .names_layers = false,
                 .most_columns = 250,
                 .longest_name = 31,
                 .longest_text = 254},
};

bool is_of_a_known_format(const std::string& extension) {
  if (has_word("zip gz tar xls xml html pdf png tif tiff nc", extension)) return true;
  for (int k = 0; k < GDALGetDriverCount(); ++k) {
    const char* own = GDALGetMetadataItem(GDALGetDriver(k), GDAL_DMD_EXTENSIONS, nullptr);
    if (has_word(lowercase(text_of(own)), extension)) return true;
  }
  return false;
}

}  // namespace

const ReportFormat& report_format_for(const std::string& path, std::string_view option) {
  const std::string extension = extension_of(path);
  if (extension.empty()) return formats_of_reports.front();
  const std::string last_two = extension_of(Path(path).stem()) + "." + extension;
  const auto* format = std::ranges::find_if(formats_of_reports, [&](const ReportFormat& one) {
    const std::string endings(one.endings);
    return has_word(endings, extension) || has_word(endings, last_two);
  });
  const bool is_listed = format != formats_of_reports.end();
  if (is_listed && format->kind != ReportKind::layer) return *format;
  register_drivers();
  if (is_listed && GDALGetDriverByName(format->driver) != nullptr) return *format;
  if (!is_listed && !is_of_a_known_format(extension)) return formats_of_reports.front();
  throw UsageError(fmt::format("{} cannot write --{} {}; try .gpkg or .csv, which ogr2ogr "
                               "converts to other formats.",
                               is_listed ? "This GDAL" : "clino", option, path),
                   option);
}

}  // namespace clino
