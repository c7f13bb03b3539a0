#include "io/output/lossless.hpp"

#include "core/text.hpp"

namespace clino {
namespace {

bool asks_for_loss(const Format& format) {
  return format.driver == "JPEG" || std::ranges::any_of(format.options, [](const auto& option) {
           const std::string& key = option.first;
           const std::string value = uppercase(option.second);
           return is_one_of(key, {"NBITS", "DISCARD_LSB", "MAX_Z_ERROR", "QUALITY", "PRECISION",
                                  "DECIMAL_PRECISION", "SIGNIFICANT_DIGITS", "DECIMAL_SCALE_FACTOR",
                                  "JXL_DISTANCE", "DISTANCE"}) ||
                  (is_one_of(key, {"COMPRESS", "TILE_FORMAT", "FORMAT", "IC"}) &&
                   is_one_of(value, {"JPEG", "WEBP", "PNG8", "PNG_JPEG", "C3", "C8"})) ||
                  (key == "TILE_FORMAT" && value == "PNG") ||  // stores Float32 as 16 bits
                  (is_one_of(key, {"REVERSIBLE", "LOSSLESS", "JXL_LOSSLESS"}) &&
                   is_one_of(value, {"NO", "FALSE", "OFF"}));
         });
}

bool asks_for_another_grid(const Format& format) {
  return is_one_of(format.driver, {"MBTiles", "KMLSUPEROVERLAY"}) ||
         std::ranges::any_of(format.options, [](const auto& option) {
           return is_one_of(option.first, {"TARGET_SRS", "RES", "EXTENT"}) ||
                  (option.first == "TILING_SCHEME" && uppercase(option.second) != "CUSTOM");
         });
}

bool has_half_floats(const Format& format) {
  return !format.cells.is_integer() && format.options.contains("NBITS");
}

}  // namespace

void keep_lossless(Format& format) {
  format.lossy = asks_for_loss(format);
  format.regrids = asks_for_another_grid(format);
  if (has_half_floats(format)) format.cells.nodata = -10000;  // Float16 cannot represent -9999
  CreationOptions& options = format.options;
  const bool has_pictures = is_one_of(format.driver, {"GPKG", "MBTiles"});
  if (!format.lossy) {
    if (has_pictures && format.cells.is_integer()) options.emplace("TILE_FORMAT", "PNG");
    if (format.driver == "JP2OpenJPEG") options.insert({{"REVERSIBLE", "YES"}, {"QUALITY", "100"}});
    if (format.driver == "WEBP") options.emplace("LOSSLESS", "YES");
    if (format.driver == "KMLSUPEROVERLAY") options.emplace("FORMAT", "PNG");
    if (format.driver == "GRIB") options.emplace("DATA_ENCODING", "IEEE_FLOATING_POINT");
  }
  if (format.driver == "KMLSUPEROVERLAY") options.emplace("FIX_ANTIMERIDIAN", "YES");
  // When regridding, GDAL's default resampling would blend classes and directions, and overshoot.
  // Its default zoom level could skip cells.
  if (!format.regrids || !(has_pictures || format.driver == "COG")) return;
  if (!options.contains("RESAMPLING"))
    options.emplace(has_pictures ? "RESAMPLING" : "WARP_RESAMPLING", "NEAREST");
  if (has_pictures) options.emplace("ZOOM_LEVEL_STRATEGY", "UPPER");
}

}  // namespace clino
