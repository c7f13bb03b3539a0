#include "jobs/tiles/batch.hpp"

#include <nlohmann/json.hpp>

#include "clino/clino.hpp"

// nlohmann-json supports std::optional only from version 3.12.
namespace nlohmann {
template <class T>
struct OptionalAsNull {
  static void to_json(json& to, const std::optional<T>& value) {
    to = value ? json(*value) : json();
  }
  static void from_json(const json& from, std::optional<T>& value) {
    if (!from.is_null()) value = from.get<T>();
  }
};
template <>
struct adl_serializer<std::optional<double>> : OptionalAsNull<double> {};
template <>
struct adl_serializer<std::optional<clino::GeoTransform>> : OptionalAsNull<clino::GeoTransform> {};
}  // namespace nlohmann

namespace clino {

// NOLINTBEGIN(readability-identifier-naming): the macros' own names
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rect, x, y, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompressedBlocks, codec, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLayout, size, block, is_double, concurrent, reader_bytes,
                                   stored_fraction, compressed, fixed_bytes, residence)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StatedUnit, band, vertical_metres, vertical_name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StatedHeights, units, scale, downward, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputFile, path, size, seconds, nanoseconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tile, path, area, transform, layout, scale, offset, stamp, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Georeference, size, transform, crs, axis_metres, axes_in_degrees)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TileSet, name, place, tiles, heights, is_double)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputTile, name, area, transform, input)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Batch, sets, grid, outputs, unopened, listed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TileCounts, written, kept, failures, incomplete)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckResult, max_difference, column, row, cells,
                                   nodata_mismatches)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceUsed, kind, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BatchResult, tiles, totals, check, device, threads, warnings)
// NOLINTEND(readability-identifier-naming)

namespace {

using Json = nlohmann::json;

// Serialises to CBOR, which preserves every bit of a double and arbitrary bytes in a path.
std::string packed(const Json& json) {
  std::string bytes;
  Json::to_cbor(Json::array({version(), json}), bytes);
  return bytes;
}

Json unpacked(const std::string& bytes) {
  const Json json = Json::from_cbor(bytes);
  if (json.at(0).get<std::string>() != version()) {
    throw UsageError("The client and its workers have different versions of clino.");
  }
  return json.at(1);
}

}  // namespace

std::string to_bytes(const Batch& batch) {
  return packed(batch);
}

Batch batch_from(const std::string& bytes) {
  return unpacked(bytes);
}

std::string to_bytes(const BatchResult& result) {
  return packed(result);
}

BatchResult batch_result_from(const std::string& bytes) {
  return unpacked(bytes);
}

}  // namespace clino
