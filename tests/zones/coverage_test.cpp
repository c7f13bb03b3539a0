// Polygons by the share of each cell, lines and points. GEOS and geometry are the judges.

#include <ogr_api.h>

#include <random>

#include "io/zones/layers.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/shapes.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using CoverageOnAnyTiling = OnEachDevice;
CLINO_ON_EACH_DEVICE(CoverageOnAnyTiling);

Shape shape_of(std::string wkt) {
  OGRGeometryH shape = nullptr;
  char* text = wkt.data();
  EXPECT_EQ(OGR_G_CreateFromWkt(&text, nullptr, &shape), OGRERR_NONE);
  return Shape(shape);
}

TEST_P(CoverageOnAnyTiling, AreWhatGeosCutsFromEachCellInAnyTiling) {
  if (!OGRGetGEOSVersion(nullptr, nullptr, nullptr)) GTEST_SKIP() << "GDAL lacks GEOS";
  const Country country({150, 140}, Country::grid(3, 2, {50, 70}), at_origin);
  const Raster<float> slope = slope_of(country.whole_dem).cells;
  const std::vector<std::string> shapes = random_shapes(slope.size);
  Options options =
      on_device({.questions = {.classes = {3},
                               .zones = write_shapes(country.folder / "zones.csv", shapes),
                               .percentiles = {50},
                               .coverage = Coverage::exact}});
  const Report report = stats(country.whole_dem, options);
  EXPECT_EQ(answers_in(slope_file(country.tiles, country.out, options)), answers_in(report));
  options.questions.coverage = Coverage::touched;
  const Report touched = stats(country.whole_dem, options);

  for (std::size_t k = 0; k < shapes.size(); ++k) {
    const Shape shape = shape_of(shapes[k]);
    const bool is_line = shapes[k][0] == 'L';
    const auto size_of = [&](OGRGeometryH part) {
      return OGR_G_IsEmpty(part) != 0 ? 0 : is_line ? OGR_G_Length(part) : OGR_G_Area(part);
    };
    OGREnvelope box;
    OGR_G_GetEnvelope(shape.get(), &box);
    std::vector<std::pair<double, double>> cells;  // slope, weight
    for (Index y = 0; y < slope.size.height; ++y) {
      for (Index x = 0; x < slope.size.width; ++x) {
        const auto [west, north] =
            map_point(*at_origin.transform, static_cast<double>(x), static_cast<double>(y));
        if (west > box.MaxX || west + 10 < box.MinX || north < box.MinY || north - 10 > box.MaxY ||
            std::isnan(slope.at(x, y)))
          continue;
        const Shape cell =
            shape_of(fmt::format("POLYGON(({0} {1},{2} {1},{2} {3},{0} {3},{0} {1}))", west, north,
                                 west + 10, north - 10));
        if (const double weight = size_of(Shape(OGR_G_Intersection(shape.get(), cell.get())).get());
            weight > 0)
          cells.emplace_back(slope.at(x, y), weight);
      }
    }
    const ZoneReport& zone = report.zones.at(k);
    ASSERT_EQ(zone.statistics.count, std::ssize(cells)) << k;
    EXPECT_EQ(touched.zones[k].area_m2, 100 * static_cast<double>(cells.size()));
    if (cells.empty()) continue;
    double total = 0;
    double sum = 0;
    double squares = 0;
    double steep = 0;
    double below_median = 0;
    double above_median = 0;
    for (const auto& [value, weight] : cells) {
      total += weight;
      sum += weight * value;
      squares += weight * value * value;
      steep += value >= 3 ? weight : 0;
      below_median += value < zone.percentiles[0].value - report.resolution / 2 ? weight : 0;
      above_median += value > zone.percentiles[0].value + report.resolution / 2 ? weight : 0;
    }
    EXPECT_NEAR(zone.length_m.value_or(zone.area_m2), total, 1e-6 * total) << k;
    EXPECT_NEAR(zone.classes[1].length_m.value_or(zone.classes[1].area_m2), steep, 1e-6 * total)
        << k;
    EXPECT_NEAR(zone.share, total / size_of(shape.get()), 1e-6) << k;
    EXPECT_NEAR(zone.statistics.mean, sum / total, 2e-6) << k;
    EXPECT_NEAR(zone.statistics.stddev,
                std::sqrt(std::max(0.0, squares / total - std::pow(sum / total, 2))), 1e-5)
        << k;
    EXPECT_EQ(zone.statistics.max, std::ranges::max(cells).first) << k;
    EXPECT_LE(std::max(below_median, above_median), 0.5001 * total) << k;
  }
}

TEST(ExactCoverage, SidesOfCellsPointsAndJoinedParcels) {
  const Folder folder;
  const std::string dem = write_dem(
      folder / "dem.tif", tabulate<double>({12, 12}, [](Index x, Index y) { return 100 * y + x; }),
      at_origin);
  Options options{
      .questions = {.zones = write_shapes(folder / "zones.csv",
                                          {"POLYGON((10 -10,25 -10,25 -30,10 -30,10 -10))",
                                           "POLYGON((25 -10,40 -10,40 -30,25 -30,25 -10))",
                                           "LINESTRING(20 -50,20 -70,50 -70)", "POINT(35 -45)",
                                           "MULTIPOINT(30 -40,31 -41,90 -40,500 0)"}),
                    .zone_field = "name",
                    .measure = {"elevation"},
                    .coverage = Coverage::exact}};
  const std::vector<ZoneReport> zones = stats(dem, options).zones;
  ASSERT_EQ(zones.size(), 4U);
  const auto heights = [&](std::size_t k) { return zones[k].measures[0].statistics; };
  EXPECT_EQ(std::pair(zones[0].statistics.count, zones[0].area_m2), std::pair(Index{6}, 600.0));
  EXPECT_EQ(heights(0).mean, 152);
  EXPECT_NEAR(zones[1].length_m.value(), 50, 1e-5);
  EXPECT_NEAR(heights(1).mean, (502 + 602 + 702 + 703 + 704) / 5.0, 1e-6);
  EXPECT_EQ(std::pair(heights(2).count, heights(2).mean), std::pair(Index{1}, 403.0));
  EXPECT_EQ(std::pair(heights(3).count, heights(3).mean), std::pair(Index{2}, 405.0));
  EXPECT_EQ(zones[3].share, 0.75);
}

TEST(ExactCoverage, AZoneWithNoCentreDrawsAWarning) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside(), at_origin);
  Options options{
      .questions = {.zones = write_shapes(
                        folder / "zones.csv",
                        {"POLYGON((11 -11,14 -11,14 -14,11 -11))", "POLYGON((0 0,90 0,90 -90,0 0))",
                         "POLYGON((911 -11,914 -11,914 -14,911 -11))"})}};
  options.questions.coverage = Coverage::center;
  EXPECT_THAT(stats(dem, options).warnings,
              ElementsAre(::testing::AllOf(HasSubstr("1 of the zones"), HasSubstr("--coverage"))));
  options.questions.coverage = Coverage::exact;
  const Report report = stats(dem, options);
  EXPECT_THAT(report.warnings, IsEmpty());
  EXPECT_NEAR(report.zones[0].area_m2, 4.5, 1e-6);
}

TEST(ExactCoverage, ShapesAreMeasuredOnTheGroundAndAcross180Degrees) {
  const Folder folder;
  const std::string zones = write_text(
      folder / "zones.geojsonl",
      R"({"type":"Feature","properties":{},"geometry":{"type":"LineString","coordinates":[[179.8,0.05],[180.2,0.05]]}}
{"type":"Feature","properties":{},"geometry":{"type":"LineString","coordinates":[[-179.9,0.1],[-179.9,1.1]]}}
{"type":"Feature","properties":{},"geometry":{"type":"Polygon","coordinates":[[[-179.95,0.1],[-179.85,0.1],[-179.85,0.9],[-179.95,0.9],[-179.95,0.1]]]}}
{"type":"Feature","properties":{},"geometry":{"type":"LineString","coordinates":[[0,0],[1,1]]}})");
  // On WGS 84, a degree at the equator is 111,319.5 m east and 110,574.3 m north.
  for (const DemFile& file :
       {DemFile{.crs = "EPSG:4326", .transform = {{179.5, 0.01, 0, 0.5, 0, -0.01}}},
        DemFile{.crs = "EPSG:3832",
                .transform = {{3283925, 1105.743, 0, 55287.9, 0, -1105.743}}}}) {
    const Report report = stats(write_dem(folder / "dem.tif", hillside({100, 100}), file),
                                {.questions = {.zones = zones, .coverage = Coverage::exact}});
    EXPECT_NEAR(report.zones.at(0).length_m.value(), 0.4 * 111319.5, 1);
    EXPECT_NEAR(report.zones[0].share, 1, 1e-5);
    EXPECT_NEAR(report.zones[1].length_m.value(), 0.4 * 110574.3, 2);
    EXPECT_NEAR(report.zones[1].share, 0.4, 1e-4);
    EXPECT_NEAR(report.zones[2].share, 0.5, 1e-4);
    EXPECT_EQ(report.zones[3].share, 0);
  }
}

TEST(VectorReport, HasTheZonesOwnShapesAndFields) {
  const Folder folder;
  write_dem(folder / "dem.tif", hillside(), at_origin);
  write_text(folder / "zones.csv",
             "WKT,mean,fid\n\"POLYGON((10 -10,60 -10,60 -30,10 -30,10 -10))\",=1+1,x\n"
             "\"MULTIPOLYGON(((500 0,510 0,510 10,500 0)))\",far,y\n");
  for (const std::string name : {"o.gpkg", "o.geojson", "o.shp", "o.shp.zip", "o.fgb"}) {
    const Outcome outcome = run_in(
        folder,
        "stats dem.tif --zones zones.csv --area-unit ha --measure elevation --report " + name);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("area, ha"));
    const Dataset report = open_shapes(folder / name);
    ASSERT_TRUE(report) << name;
    OGRLayerH layer = GDALDatasetGetLayer(report.get(), 0);
    ASSERT_EQ(OGR_L_GetFeatureCount(layer, TRUE), 2);
    while (const Feature row{OGR_L_GetNextFeature(layer)}) {
      const auto place = [&](const char* field) { return OGR_F_GetFieldIndex(row.get(), field); };
      if (text_of(OGR_F_GetFieldAsString(row.get(), place("mean"))) == "far") {
        EXPECT_EQ(OGR_F_IsFieldSetAndNotNull(row.get(), place("mean_2")), 0) << name;
        continue;
      }
      EXPECT_STREQ(OGR_F_GetFieldAsString(row.get(), place("mean")), "=1+1");
      EXPECT_NEAR(OGR_F_GetFieldAsDouble(row.get(), place("mean_2")), 30, 1e-3) << name;
      EXPECT_EQ(OGR_F_GetFieldAsDouble(row.get(), place("area_ha")), 0.1) << name;
      EXPECT_EQ(OGR_G_Area(OGR_F_GetGeometryRef(row.get())), 1000);
    }
  }
  EXPECT_THAT(run_in(folder, "stats dem.tif --zones o.gpkg --report o.gpkg --overwrite").err,
              HasSubstr("input"));
  EXPECT_THAT(run_in(folder, "stats dem.tif --zones o.gpkg --zone-layer roads").err,
              HasSubstr("one of o"));
  EXPECT_EQ(run_in(folder, "stats dem.tif --zones o.gpkg --zone-layer o").status, 0);
}

TEST(Reports, HoldTextAndLargeAreasInSpreadsheetsAndOlderFormats) {
  const Folder folder;
  write_dem(folder / "dem.tif", Raster<double>({4, 4}, 7),
            {.crs = "", .transform = {{0, 1e5, 0, 0, 0, -1e5}}});
  write_text(folder / "zones.csv",
             "WKT,name\n\"POLYGON((0 0,2e5 0,2e5 -1e5,0 -1e5,0 0))\",of:=1+1\n");
  for (const std::string name : {"o.xlsx", "o.ods", "o.shp", "o.tab"}) {
    const Outcome outcome = run_in(folder, "stats dem.tif -q --zones zones.csv --report " + name);
    ASSERT_EQ(outcome.err, "") << name;
    const Dataset report(
        GDALOpenEx((folder / name).c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
    ASSERT_TRUE(report) << name;
    const Feature row{OGR_L_GetNextFeature(GDALDatasetGetLayer(report.get(), 0))};
    ASSERT_TRUE(row) << name;
    const auto place = [&](const char* field) { return OGR_F_GetFieldIndex(row.get(), field); };
    EXPECT_THAT(OGR_F_GetFieldAsString(row.get(), place("name")), ::testing::EndsWith("of:=1+1"))
        << name;
    EXPECT_EQ(OGR_F_GetFieldAsDouble(row.get(), place("area_m2")), 2e10) << name;
  }
}

}  // namespace
}  // namespace clino::testing
