#include "io/output/mbtiles.hpp"

#include <numbers>

#include "core/text.hpp"
#include "gdal/sql.hpp"

namespace clino {
namespace {

constexpr double half_world = 6378137 * std::numbers::pi;  // in Web Mercator
constexpr double last_latitude = 85.0511287798066;
constexpr double tile_side = 256;

double easting_of(double longitude) {
  return longitude / 180 * half_world;
}

double northing_of(double latitude) {
  constexpr double radians = std::numbers::pi / 180;
  return std::asinh(std::tan(latitude * radians)) / std::numbers::pi * half_world;
}

// Splits an extent that crosses the antimeridian into two parts. Otherwise the driver would fill
// the whole world between the two sides.
std::vector<MapExtent> parts_of(const MapExtent& all) {
  if (all.east <= 180) return {all};
  if (all.west < 0 || all.east > 360) return {{-180, all.south, 180, all.north}};
  return {{all.west, all.south, 180, all.north}, {-180, all.south, all.east - 360, all.north}};
}

int zoom_for(double cell, const Format& format) {
  const double exact = std::log2(2 * half_world / tile_side / cell);
  const std::string strategy = uppercase(format.options.at("ZOOM_LEVEL_STRATEGY"));
  constexpr double slack = 1e-3;
  const double zoom = strategy == "UPPER"   ? std::ceil(exact - slack)
                      : strategy == "LOWER" ? std::floor(exact + slack)
                                            : std::round(exact);
  return static_cast<int>(std::clamp(zoom, 1.0, 22.0));
}

// Builds the lower zoom levels. Only the return code is checked, since GDAL 3.6 logs a harmless
// error while averaging.
void add_levels(GDALDatasetH tiles, std::vector<int> factors, const Format& format,
                ProgressRelay& relay, const std::string& failure) {
  const GdalLog log;
  const char* resampling = format.cells.reduction == Reduction::average ? "AVERAGE" : "NEAREST";
  if (factors.empty() ||
      GDALBuildOverviews(tiles, resampling, static_cast<int>(factors.size()), factors.data(), 0,
                         nullptr, ProgressRelay::ask, &relay) == CE_None)
    return;
  relay.rethrow();
  throw OutputError(log.sentence(failure, ""));
}

void run_sql(const Path& path, const std::vector<std::string>& statements,
             const std::string& failure) {
  const GdalLog log;
  Dataset database(GDALOpenEx(("SQLITE:" + path.string()).c_str(), GDAL_OF_VECTOR | GDAL_OF_UPDATE,
                              list_of({"SQLite"}).List(), nullptr, nullptr));
  log.require<OutputError>(database != nullptr, failure);
  for (const std::string& statement : statements) execute_sql(database.get(), statement);
  database.reset();
  log.require_no_failure<OutputError>(failure);
}

}  // namespace

void write_mbtiles(const VrtChain& picture, const Format& format, const DriverCopy& copy,
                   const Path& path, const Path& spare, ProgressRelay& relay) {
  MapExtent all = footprint_of(picture);
  all.south = std::max(all.south, -last_latitude);
  all.north = std::min(all.north, last_latitude);
  if (all.south >= all.north)
    throw OutputError(picture.failure() + ", whose map ends at 85 degrees; use another format.");
  const double width = easting_of(all.east - all.west);
  const double height = northing_of(all.north) - northing_of(all.south);
  const int zoom = zoom_for(
      std::sqrt(width * height / static_cast<double>(raster_size(picture.last()).cells())), format);
  const double cell = std::ldexp(2 * half_world / tile_side, -zoom);

  // Zoom levels go down until the picture fits in one tile. A picture in two parts stops at zoom 1,
  // since at zoom 0 both parts would be in the same tile.
  const std::vector<MapExtent> parts = parts_of(all);
  std::vector<int> factors;
  for (int level = 1; level + std::ssize(parts) - 1 <= zoom &&
                      std::max(width, height) > std::ldexp(cell * tile_side, level - 1);
       ++level)
    factors.push_back(1 << level);

  for (const MapExtent& part : parts) {
    // The extent is rounded out to whole cells of the coarsest level, so that every level is
    // aligned with the tile grid.
    const double step = cell * (factors.empty() ? 1 : factors.back());
    const auto down = [&](double at) { return shortest(std::floor(at / step + 1e-6) * step); };
    const auto up = [&](double at) { return shortest(std::ceil(at / step - 1e-6) * step); };
    VrtChain warped(picture.last(), picture.failure());
    warped.warp({"-t_srs", "EPSG:3857", "-tr", shortest(cell), shortest(cell), "-te",
                 down(easting_of(part.west)), down(northing_of(part.south)),
                 up(easting_of(part.east)), up(northing_of(part.north))},
                format);
    const GdalLog log;
    Dataset tiles = copy(warped.last(), &part == parts.data() ? path : spare);
    add_levels(tiles.get(), factors, format, relay, picture.failure());
    tiles.reset();
    log.require_no_failure<OutputError>(picture.failure());
  }

  std::vector<std::string> statements;
  if (parts.size() > 1) {
    const std::unique_ptr<char, Closer<VSIFree>> quoted(
        CPLEscapeString(spare.c_str(), -1, CPLES_SQL));
    statements = {fmt::format("ATTACH DATABASE '{}' AS other", quoted.get()),
                  "INSERT INTO tiles SELECT * FROM other.tiles",
                  fmt::format("UPDATE metadata SET value = '-180,{},180,{}' WHERE name = 'bounds'",
                              all.south, all.north)};
  }
  statements.emplace_back(
      "UPDATE metadata SET value = IFNULL((SELECT MIN(zoom_level) FROM tiles), value) "
      "WHERE name = 'minzoom'");
  run_sql(path, statements, picture.failure());
}

}  // namespace clino
