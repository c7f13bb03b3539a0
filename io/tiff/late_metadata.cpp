#include "io/tiff/late_metadata.hpp"

#include "clino/errors.hpp"
#include "core/platform/file.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

// Returns the start and end offsets of the placeholder item, or nullopt if it is not in the TIFF.
std::optional<std::pair<std::size_t, std::size_t>> find_placeholder(File& file, int band) {
  const std::string opening = fmt::format(R"(<Item name="{}" sample="{}")", placeholder_key, band);
  constexpr std::string_view closing = "</Item>";
  // The item is among the tags, which precede the blocks but may follow a long block index.
  for (std::size_t length = 1 << 14;; length *= 8) {
    std::string head(std::min<std::size_t>(length, file.size()), '\0');
    file.read_exactly(0, std::as_writable_bytes(std::span(head)));
    const std::size_t begin = head.find(opening);
    const std::size_t end = head.find(closing, begin);
    if (end != std::string::npos) return std::pair(begin, end + closing.size());
    if (head.size() == file.size()) return std::nullopt;
  }
}

// With PROFILE=BASELINE or GeoTIFF, GDAL keeps metadata in a side file.
void write_beside(const Path& tiff, const std::string& output, int band, const Metadata& items) {
  const GdalLog log;
  Dataset dataset = open_raster(tiff);
  bool good = dataset != nullptr;
  const auto set = [&](const char* key, const char* value) {
    good = good && GDALSetMetadataItem(GDALGetRasterBand(dataset.get(), band + 1), key, value,
                                       nullptr) == CE_None;
  };
  set(placeholder_key, nullptr);
  for (const auto& [key, value] : items) set(key.c_str(), value.c_str());
  dataset.reset();
  log.require<OutputError>(good, fmt::format("Cannot write the statistics of {}", output));
}

bool is_in_side_file(const Path& tiff, const std::string& output) {
  const std::string side = tiff.string() + ".aux.xml";
  if (std::error_code ignored; !std::filesystem::exists(side, ignored)) return false;
  File file(side, output);
  std::string xml(file.size(), '\0');
  file.read_exactly(0, std::as_writable_bytes(std::span(xml)));
  return contains(xml, placeholder_key);
}

}  // namespace

void write_late_metadata(const Path& tiff, const std::string& output, int band,
                         const Metadata& items) {
  if (is_in_side_file(tiff, output)) return write_beside(tiff, output, band, items);

  File file(tiff, output);
  std::string xml;
  for (const auto& [key, value] : items) {
    xml += fmt::format(R"(<Item name="{}" sample="{}">{}</Item>)", key, band, value);
  }
  const auto room = find_placeholder(file, band);
  if (!room) return;  // side files are switched off, and GDAL has dropped all metadata
  if (xml.size() > room->second - room->first) {
    throw OutputError(
        fmt::format("{} has no room for its statistics; this is a fault in clino.", output));
  }
  xml.resize(room->second - room->first, ' ');
  file.write(room->first, std::as_bytes(std::span(xml)));
  file.close();
}

Metadata statistics_items(const Statistics& statistics, Index cells) {
  if (statistics.count == 0) return {};
  const double share = static_cast<double>(statistics.count) / static_cast<double>(cells);
  // The last digits of the mean and the deviation depend on the processor's long double. They are
  // left out, so that they do not make files differ.
  return {{"STATISTICS_MINIMUM", shortest(statistics.min)},
          {"STATISTICS_MAXIMUM", shortest(statistics.max)},
          {"STATISTICS_MEAN", readable(statistics.mean)},
          {"STATISTICS_STDDEV", readable(statistics.stddev)},
          {"STATISTICS_VALID_PERCENT", readable(100 * share)}};
}

}  // namespace clino
