// Zones and DEMs anywhere on Earth, and IDs that are nearly alike.

#include <random>

#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/reprojection.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

std::string lon_lat_box(double west, double south, double east, double north,
                        const std::string& members = R"("properties":{})") {
  return fmt::format(R"({{"type":"Feature",{4},"geometry":{{"type":"Polygon","coordinates":)"
                     "[[[{0},{1}],[{2},{1}],[{2},{3}],[{0},{3}],[{0},{1}]]]}}}}",
                     west, south, east, north, members);
}

std::vector<std::pair<std::string, Index>> zone_counts(const std::string& dem,
                                                       const std::string& zones,
                                                       const std::string& field = "") {
  std::vector<std::pair<std::string, Index>> counts;
  Options options{.questions = {{}, zones, field}};
  options.questions.coverage = Coverage::center;
  for (const ZoneReport& zone : stats(dem, options).zones)

    counts.emplace_back(zone.zone, zone.statistics.count);
  return counts;
}

std::string write_features(const std::string& path, const std::vector<std::string>& features) {
  return write_text(
      path, fmt::format(R"({{"type":"FeatureCollection","features":[{}]}})", joined(features)));
}

// The judge takes each cell's centre to longitude and latitude, where a box is four comparisons.
TEST(ZonesWorldwide, BoxesOfAnySizeHoldTheCellsWhoseCentresLieInThem) {
  const Folder folder;
  std::mt19937 random(3);
  const auto any = [&](double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(random);
  };
  constexpr Size size{40, 30};
  for (const auto& [crs, transform] : std::vector<std::pair<const char*, GeoTransform>>{
           {"EPSG:32650", {430000, 500, 0, 4430000, 0, -500}},     // Beijing
           {"EPSG:32760", {810000, 1000, 0, 8150000, 0, -1000}},   // Fiji, across 180
           {"EPSG:3031", {-400300, 20000, 0, 300700, 0, -20000}},  // round the South Pole
           {"EPSG:3413", {-100300, 9000, 0, 100700, 0, -9000}},    // round the North Pole
           {"EPSG:3857", {-2.0e7, 1e6, 0, 1.5e7, 0, -1e6}},        // nearly the world
           {"EPSG:3035", {2.5e6, 1e5, 0, 5e6, 0, -1e5}},           // Europe
           {"EPSG:4326", {0, 9, 0, 90, 0, -6}},                    // the world from 0 to 360
           {"EPSG:4269", {-183, 0.2, 0, 54, 0, -0.1}}}) {          // the Aleutians
    const std::string dem = write_dem(folder / "dem.tif", Raster<double>(size, 5),
                                      {.crs = crs, .transform = transform});
    std::vector<MapPoint> centres;
    Tiling{size, {1, 1}}.for_each_in(whole(size), [&](Index x, Index y) {
      centres.push_back(
          map_point(transform, static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5));
    });
    centres = Reprojection(parse_crs(crs).get(), parse_crs("EPSG:4326").get()).of(centres);
    for (MapPoint& centre : centres) centre.x = std::remainder(centre.x, 360);

    std::vector<std::array<double, 4>> boxes{{-180, -90, 180, 90},  {-74, -34, -34, 5},
                                             {-180, -90, 180, -88}, {-180, 89.1, 180, 90},
                                             {0.01, -90, 180, 90},  {-180, -90, 0.01, 90}};
    for (int k = 0; k < 12; ++k) {  // from a corner inside the DEM, outward
      const MapPoint at = centres[random() % centres.size()];
      const double x = std::clamp(at.x + any(-0.02, 0.02), -180.0, 180.0);
      const double y = at.y + any(-0.02, 0.02);
      boxes.push_back(k % 2 == 0 ? std::array{x, y, any(x, 180), any(y, 90)}
                                 : std::array{any(-180, x), any(-90, y), x, y});
    }
    std::vector<std::string> features;
    features.reserve(boxes.size());
    for (const auto& [west, south, east, north] : boxes)
      features.push_back(lon_lat_box(west, south, east, north));
    const auto counts = zone_counts(dem, write_features(folder / "zones.json", features));
    ASSERT_EQ(counts.size(), boxes.size());
    for (std::size_t k = 0; k < boxes.size(); ++k) {
      const auto within = [&](double slack) {
        return std::ranges::count_if(centres, [&](MapPoint at) {
          return at.x > boxes[k][0] - slack && at.y > boxes[k][1] - slack &&
                 at.x < boxes[k][2] + slack && at.y < boxes[k][3] + slack;
        });
      };
      const double slack = crs == std::string("EPSG:3857") ? 0.03 : 0.002;
      EXPECT_GE(counts[k].second, within(-slack)) << crs << " " << features[k];
      EXPECT_LE(counts[k].second, within(slack)) << crs << " " << features[k];
    }
  }
}

TEST(ZonesWorldwide, FeaturesWithEqualIdsOrNearlyEqualValuesStayApart) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside(),
                                    {.crs = "EPSG:4326", .transform = {{0, 1, 0, 12, 0, -1}}});
  const std::string zones = write_features(
      folder / "zones.geojsonl",
      {lon_lat_box(0, 0, 2, 12, R"("id":1,"properties":{"code":1234567890123456.0})"),
       lon_lat_box(2, 0, 5, 12, R"("id":1,"properties":{"code":1234567890123457.0})")});
  EXPECT_THAT(zone_counts(dem, zones), ElementsAre(Pair(::testing::_, 24), Pair(::testing::_, 36)));
  EXPECT_THAT(zone_counts(dem, zones, "code"),
              ElementsAre(Pair("1234567890123456", 24), Pair("1234567890123457", 36)));
}

TEST(ZonesWorldwide, Int8IdsKeepTheirSign) {
  const Folder folder;
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 7, 0)
  const DemFile file{.type = GDT_Int8};
  constexpr int minus_three = -3;
#else
  const DemFile file{.type = GDT_Byte, .options = {"PIXELTYPE=SIGNEDBYTE"}};
  constexpr int minus_three = 253;
#endif
  const auto ids =
      tabulate<double>({12, 12}, [](Index x, Index) { return x < 2 ? minus_three : 4; });
  EXPECT_THAT(zone_counts(write_dem(folder / "dem.tif", hillside()),
                          write_dem(folder / "z.tif", ids, file)),
              ElementsAre(Pair("-3", 24), Pair("4", 120)));
}

TEST(ZonesWorldwide, ALayerWithoutACrsHasTheDems) {
  const Folder folder;
  const std::string zones = write_text(folder / "z.csv",
                                       "WKT,name\n\"POLYGON((500000 5100000,500030 5100000,500030 "
                                       "5099000,500000 5099000,500000 5100000))\",a\n");
  EXPECT_THAT(zone_counts(write_dem(folder / "dem.tif", hillside()), zones, "name"),
              ElementsAre(Pair("a", 36)));
}

}  // namespace
}  // namespace clino::testing
