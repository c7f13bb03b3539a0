#include "io/tiff/tiff_options.hpp"

#include <charconv>
#include <cmath>

#include "clino/errors.hpp"
#include "clino/names.hpp"
#include "core/text.hpp"
#include "io/tiff/compressor.hpp"

namespace clino {
namespace {

// Removes each option as it is read, so that any unhandled options are left at the end.
class OptionReader {
 public:
  explicit OptionReader(CreationOptions options) : left_(std::move(options)) {}

  std::optional<std::string> word(const std::string& key) {
    auto entry = left_.extract(key);
    return entry ? std::optional(uppercase(entry.mapped())) : std::nullopt;
  }

  std::optional<bool> flag(const std::string& key) {
    const auto text = word(key);
    if (!text) return std::nullopt;
    return !is_one_of(*text, {"NO", "FALSE", "OFF", "0"});
  }

  std::optional<int> number(const std::string& key, int least, int most, int step = 1) {
    const auto text = word(key);
    if (!text) return std::nullopt;
    int value = 0;
    const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), value);
    if (error != std::errc() || *end != '\0' || value < least || value > most ||
        value % step != 0) {
      throw CreationOptionError(
          key, fmt::format("must be {}from {} to {}.",
                           step > 1 ? fmt::format("a multiple of {} ", step) : "", least, most));
    }
    return value;
  }

  std::optional<double> amount(const std::string& key) {
    const auto text = word(key);
    if (!text) return std::nullopt;
    double value = 0;
    const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), value);
    if (error != std::errc() || *end != '\0' || !std::isfinite(value) || value < 0)
      throw CreationOptionError(key, "must be a number from 0 up.");
    return value;
  }

  void pass_on(std::initializer_list<const char*> keys, std::vector<std::string>& to) {
    for (const char* key : keys) {
      if (const auto value = word(key)) to.push_back(fmt::format("{}={}", key, *value));
    }
  }

  [[nodiscard]] bool says(const std::string& key, std::string_view value) const {
    return left_.contains(key) && uppercase(left_.at(key)) == value;
  }
  [[nodiscard]] bool all_read() const { return left_.empty(); }

 private:
  CreationOptions left_;
};

void refuse_ineffective_options(const CreationOptions& options, const std::string& codec,
                                const CellFormat& cells) {
  const std::map<std::string, std::string_view> needs{
      {"PREDICTOR", " DEFLATE LZW ZSTD "}, {"ZLEVEL", " DEFLATE LERC_DEFLATE "},
      {"ZSTD_LEVEL", " ZSTD LERC_ZSTD "},  {"LEVEL", " DEFLATE ZSTD LZMA LERC_DEFLATE LERC_ZSTD "},
      {"LZMA_PRESET", " LZMA "},           {"MAX_Z_ERROR", " LERC LERC_DEFLATE LERC_ZSTD "},
  };
  for (const auto& [key, value] : options) {
    const bool switched_off =
        key == "PREDICTOR" && is_one_of(uppercase(value), {"1", "NO", "FALSE"});
    const auto need = needs.find(key);
    if (need != needs.end() && !switched_off && !contains(need->second, ' ' + codec + ' ')) {
      throw CreationOptionError(key, fmt::format("has no effect unless --co COMPRESS is one of {}.",
                                                 trimmed(need->second)));
    }
    const bool of_lossy_codec = key.starts_with("JPEG") || key.ends_with("QUALITY");
    if ((of_lossy_codec && !(cells.type() == CellType::byte && codec == "JPEG")) ||
        key.starts_with("WEBP") || key.ends_with("_ICC_PROFILE") || key.starts_with("SOURCE_") ||
        key.starts_with("TIFFTAG_TRANSFER") || (key.starts_with("JXL") && codec != "JXL") ||
        is_one_of(key, {"PIXELTYPE", "ALPHA", "RPB", "RPCTXT", "COPY_SRC_OVERVIEWS",
                        "COLOR_TABLE_MULTIPLIER"})) {
      throw CreationOptionError(
          key, fmt::format("has no effect on this one-band {} result.", name_of(cells.type())));
    }
    if (cells.is_integer() && key == "PREDICTOR" &&
        is_one_of(uppercase(value), {"3", "FLOATING_POINT"})) {
      throw CreationOptionError("PREDICTOR=" + value,
                                fmt::format("is for floats; this {} result takes {}",
                                            name_of(cells.type()), value == "3" ? "2." : "YES."));
    }
  }
}

constexpr int largest_block = 8192;

// read_geotiff() and read_cog() fill in `layout` from the options. They return false if an option
// that they read can be honoured only by GDAL's writer.

bool read_geotiff(OptionReader& options, TiffLayout& layout) {
  if (!options.flag("TILED").value_or(true)) {
    if (options.word("BLOCKXSIZE"))
      throw CreationOptionError("BLOCKXSIZE", "has no effect with TILED=NO.");
    return false;
  }
  const auto width = options.number("BLOCKXSIZE", 16, largest_block, 16);
  const auto height = options.number("BLOCKYSIZE", 16, largest_block, 16);
  if (width || height) layout.block = {width.value_or(256), height.value_or(256)};
  layout.compression.predictor = options.number("PREDICTOR", 1, 3).value_or(1);
  layout.compression.level = options.number("ZLEVEL", 1, 12);
  if (!layout.compression.level) layout.compression.level = options.number("ZSTD_LEVEL", 1, 22);
  if (!layout.compression.level) layout.compression.level = options.number("LZMA_PRESET", 0, 9);
  options.pass_on({"PROFILE", "TFW", "GEOTIFF_VERSION", "GEOTIFF_KEYS_FLAVOR", "INTERLEAVE"},
                  layout.tag_options);
  return true;
}

bool read_cog(OptionReader& options, TiffLayout& layout, CellFormat& cells) {
  layout.cloud_optimised = true;
  const int side = options.number("BLOCKSIZE", 16, largest_block, 16).value_or(512);
  layout.block = {side, side};
  const std::string predictor = options.word("PREDICTOR").value_or("NO");
  if (is_one_of(predictor, {"STANDARD", "2"})) {
    layout.compression.predictor = 2;
  } else if (!is_one_of(predictor, {"NO", "FALSE", "1"})) {
    layout.compression.predictor = cells.is_integer() ? 2 : 3;
  }
  const Codec codec = layout.compression.codec;
  layout.compression.level =
      options.number("LEVEL", 1,
                     codec == Codec::lzma                                      ? 9
                     : codec == Codec::deflate || codec == Codec::lerc_deflate ? 12
                                                                               : 22);
  layout.overviews = options.number("OVERVIEW_COUNT", 0, 30);
  if (is_one_of(options.word("OVERVIEWS").value_or("AUTO"), {"NONE", "FORCE_USE_EXISTING"})) {
    if (layout.overviews > 0)
      throw CreationOptionError("OVERVIEW_COUNT", "has no effect without overviews.");
    layout.overviews = 0;
  }
  const std::string general = options.word("RESAMPLING").value_or("AVERAGE");
  const std::string resampling = options.word("OVERVIEW_RESAMPLING").value_or(general);
  if (resampling == "NEAREST") cells.reduction = Reduction::nearest;
  options.pass_on({"GEOTIFF_VERSION"}, layout.tag_options);
  return is_one_of(resampling, {"NEAREST", "AVERAGE"});
}

// Chooses and checks a COG's resampling. Classes cannot be averaged at all, and GDAL would average
// directions wrongly across north (359 and 1 would give 180).
void resolve_resampling(Format& format, Reduction usual) {
  const bool blends = usual == Reduction::average || (usual != Reduction::nearest && format.own);
  for (const char* key : {"OVERVIEW_RESAMPLING", "RESAMPLING", "WARP_RESAMPLING"}) {
    const auto given = format.options.find(key);
    if (given == format.options.end() || blends ||
        is_one_of(uppercase(given->second), {"NEAREST", "MODE"}))
      continue;
    throw CreationOptionError(fmt::format("{}={}", key, given->second),
                              "would blend values that have no mean; use NEAREST or MODE.");
  }
  if (!format.options.contains("RESAMPLING"))
    format.options.emplace("OVERVIEW_RESAMPLING", blends ? "AVERAGE" : "NEAREST");
}

}  // namespace

void resolve_tiff_options(Format& format) {
  const bool cog = format.driver == "COG";
  // GDAL's default for a COG is LZW, which is slow and makes a slope raster larger.
  if (cog) format.options.emplace("COMPRESS", "DEFLATE");
  if (!cog) format.options.emplace("TILED", "YES");

  // The numbers of classes have no nearly right value.
  if (format.cells.reduction == Reduction::nearest && format.options.contains("MAX_Z_ERROR"))
    format.options["MAX_Z_ERROR"] = "0";

  OptionReader options(format.options);
  const std::string codec = options.word("COMPRESS").value_or("NONE");
  refuse_ineffective_options(format.options, codec, format.cells);
  if (options.says("NUM_THREADS", "ALL_CPUS")) options.word("NUM_THREADS");
  format.threads = options.number("NUM_THREADS", 1, 1024);

  TiffLayout layout;
  const std::optional<Codec> known = codec_named(codec);
  layout.compression.codec = known.value_or(Codec::none);
  layout.compression.max_error = options.amount("MAX_Z_ERROR").value_or(0);
  if (const auto big = options.word("BIGTIFF"); big && !big->starts_with("IF_"))
    layout.big = *big == "YES";
  layout.sparse = options.flag("SPARSE_OK");
  const Reduction usual = format.cells.reduction;
  const bool ours = cog ? read_cog(options, layout, format.cells) : read_geotiff(options, layout);
  if (ours && known && options.all_read()) {
    format.own = layout;
  } else {
    format.options.emplace("BIGTIFF", "IF_SAFER");
  }
  if (cog) resolve_resampling(format, usual);
}

}  // namespace clino
