#include "io/report/recognition.hpp"

#include "core/text.hpp"
#include "gdal/session.hpp"
#include "io/output/table.hpp"
#include "io/preview/preview_data.hpp"
#include "io/publish/own_table.hpp"
#include "io/publish/store.hpp"
#include "io/zones/layers.hpp"

namespace clino {
namespace {

std::vector<std::string> fields_in(const Location& file, const ReportFormat& format,
                                   const std::string& layer_name) {
  const GdalLog log;
  const Dataset dataset = log.with_root_cause([&] {
    return Dataset(GDALOpenEx(name_for_gdal(file.name()).c_str(), GDAL_OF_VECTOR, nullptr,
                              list_of({"@WRITE_GFS=NO"}).List(), nullptr));
  });
  OGRLayerH layer = !dataset ? nullptr
                    : format.is_database
                        ? GDALDatasetGetLayerByName(dataset.get(), layer_name.c_str())
                        : GDALDatasetGetLayer(dataset.get(), 0);
  return layer != nullptr ? fields_of(layer) : std::vector<std::string>();
}

// Not every KML driver reports the fields, so the file's schema is searched as text. Returns the 16
// characters that start at each field's name.
std::vector<std::string> fields_in_kml(const std::string& name) {
  const GdalLog suppressed;
  const VsiFile file(VSIFOpenL(name.c_str(), "rb"));
  std::string text(1 << 20, '\0');
  text.resize(file ? VSIFReadL(text.data(), 1, text.size(), file.get()) : 0);
  std::vector<std::string> names;
  for (std::size_t at = 0; (at = text.find("<SimpleField ", at)) != std::string::npos; ++at) {
    const std::size_t start = text.find("name=\"", at);
    if (start != std::string::npos) names.push_back(text.substr(start + 6, 16));
  }
  return names;
}

}  // namespace

bool is_clinos_report(const Location& file, const ReportFormat& format, const std::string& layer,
                      std::string_view product) {
  if (format.kind == ReportFormat::Kind::layer) {
    if (!file.store().look(file).exists()) return false;
    if (std::string_view(format.driver) != "KML")
      return has_report_columns(fields_in(file, format, layer));
    const std::string name = name_for_gdal(file.name());
    return has_report_columns(
        fields_in_kml(format.is_archive ? "/vsizip/{" + name + "}/doc.kml" : name));
  }
  if (format.kind == ReportFormat::Kind::text) return is_clinos_table(file);
  std::string start = start_of(file, 1 << 16);
  std::erase_if(start, [](char c) { return c == ' ' || c == '\n'; });
  return contains(start, fmt::format(R"("product":"{}")", product)) &&
         contains(start, R"("statistics":{"count":)");
}

// A preview has no metadata, so it is recognised by its PNG header. Few other images are RGBA, have
// exactly the preview's width, have no chunk between IHDR and IDAT, and use a low zlib level.
bool is_clinos_preview(const Location& file) {
  using namespace std::string_view_literals;
  const std::string start = start_of(file, 43);
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(start[at]); };
  return start.size() == 43 && start.starts_with("\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0"sv) &&
         byte(18) * 256 + byte(19) == preview_width && start.substr(24, 5) == "\x08\x06\0\0\0"sv &&
         start.substr(37, 4) == "IDAT" && byte(42) >> 6U == 1;
}

}  // namespace clino
