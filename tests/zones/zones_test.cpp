#include <gdal_utils.h>

#include <nlohmann/json.hpp>
#include <random>

#include "core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/totals.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Json = nlohmann::json;

using ZonesOnDevice = OnEachDevice;
CLINO_ON_EACH_DEVICE(ZonesOnDevice);

// Rings are in columns and rows of the default DemFile.
using Rings = std::vector<std::vector<std::array<double, 2>>>;

Json feature(const Json& name, Rings rings) {
  for (auto& ring : rings) {
    for (auto& [x, y] : ring) x = 500000 + 10 * x, y = 5100000 - 10 * y;
    ring.push_back(ring.front());
  }
  return {{"type", "Feature"},
          {"properties", {{"name", name}}},
          {"geometry", {{"type", "Polygon"}, {"coordinates", rings}}}};
}

Rings box(double left, double top, double right, double bottom) {
  return {{{left, top}, {right, top}, {right, bottom}, {left, bottom}}};
}

std::string write_polygons(const std::string& path, const std::vector<Json>& features) {
  const Json crs{{"type", "name"}, {"properties", {{"name", "EPSG:32632"}}}};
  return write_text(
      path, Json{{"type", "FeatureCollection"}, {"crs", crs}, {"features", features}}.dump());
}

Dataset open_vector(const std::string& path) {
  return Dataset(GDALOpenEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
}

// The slopes that GDAL's rasteriser finds in one zone.
std::vector<double> by_gdal(const std::string& polygons, const std::string& name,
                            const Raster<float>& slope) {
  const auto [width, height] = slope.size;
  const std::unique_ptr<GDALRasterizeOptions, Closer<GDALRasterizeOptionsFree>> options(
      GDALRasterizeOptionsNew(
          list_of({"-of", "MEM", "-burn", "1", "-where", "name = '" + name + "'", "-tr", "10", "10",
                   "-te", "500000", fmt::to_string(5100000 - 10 * height),
                   fmt::to_string(500000 + 10 * width), "5100000"})
              .List(),
          nullptr));
  const Dataset burnt(
      GDALRasterize("", nullptr, open_vector(polygons).get(), options.get(), nullptr));
  const Raster<float> inside = read_band(GDALGetRasterBand(burnt.get(), 1));
  return valid_values(tabulate<float>(
      slope.size, [&](Index x, Index y) { return inside.at(x, y) == 1 ? slope.at(x, y) : NAN; }));
}

TEST_P(ZonesOnDevice, PolygonsHoldTheCellsThatGdalBurns) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({1100, 600}));
  const Raster<float> slope = slope_of(dem).cells;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit;
  std::vector<Json> features;
  for (int k = 0; k < 16; ++k) {  // stars with holes, which overlap; four names have two each
    const double x = 1100 * unit(random);
    const double y = 600 * unit(random);
    Rings rings = box(x - 15, y - 15, x + 15, y + 15);
    rings.emplace(rings.begin());
    for (int corner = 0; corner < 25; ++corner) {
      const double reach = 40 + 300 * unit(random);
      rings[0].push_back({x + reach * std::cos(corner / 4.0), y + reach * std::sin(corner / 4.0)});
    }
    features.push_back(feature(fmt::format("star {}", k % 12), rings));
  }
  const std::string polygons = write_polygons(folder / "zones.json", features);
  const Report report = stats(dem, on_device({.questions = {.classes = {2, 4},
                                                            .zones = polygons,
                                                            .zone_field = "name",
                                                            .coverage = Coverage::center}}));
  ASSERT_EQ(report.zones.size(), 12U);
  for (const ZoneReport& zone : report.zones) {
    const std::vector<double> expected = by_gdal(polygons, zone.zone, slope);
    EXPECT_TRUE(describes(zone.statistics, expected)) << zone.zone;
    EXPECT_TRUE(divides(zone.classes, expected, {2, 4}, 100)) << zone.zone;
    EXPECT_EQ(zone.area_m2, 100.0 * static_cast<double>(expected.size()));
  }
}

TEST(Zones, AreTheUnionOfTheirPolygons) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside());
  const auto expect_cells = [&](const Rings& one, const Rings& other, double cells) {
    const std::string zones =
        write_polygons(folder / "zones.json", {feature("a", one), feature("a", other)});
    const ZoneReport zone = stats(dem, {.questions = {{}, zones, "name"}}).zones.at(0);
    EXPECT_NEAR(zone.area_m2, 100 * cells, 1e-4);
    EXPECT_NEAR(zone.share, 1, 1e-7);
  };
  expect_cells(box(1.5, 1.5, 6, 6), box(1.5, 1.5, 6, 6), 4.5 * 4.5);
  expect_cells(box(1, 1, 6.5, 6.5), box(4.5, 4.5, 9, 9), 5.5 * 5.5 + 4.5 * 4.5 - 4);
  expect_cells(box(1, 1, 6, 6), box(5.9, 1, 9, 6), 40);
  expect_cells(box(1, 4, 11, 6), box(4, 1, 6, 11), 36);
  expect_cells(box(1, 1, 9, 9), box(3.2, 3.2, 3.4, 3.4), 64);
  expect_cells({{{1, 1}, {9, 2}, {3, 8}}}, {{{9, 2}, {3, 8}, {10, 10}}}, 27 + 27);
  expect_cells({box(1, 1, 9, 9)[0], box(3, 3, 7, 7)[0]}, box(4, 4, 8, 8), 64 - 16 + 9);
  expect_cells({{{1, 1}, {5, 5}, {5, 1}, {1, 5}}}, box(8, 8, 9, 9), 8 + 1);  // a bow tie
}

std::vector<Index> counts_of(const Report& report) {
  std::vector<Index> counts(report.zones.size());
  for (std::size_t k = 0; k < counts.size(); ++k) counts[k] = report.zones[k].statistics.count;
  return counts;
}

TEST(Zones, NeighboursThatMeetOnCellCentresShareNoCell) {
  const Folder folder;
  const std::string polygons =
      write_polygons(folder / "zones.json",
                     {feature("a", box(-3, -3, 4.5, 6.5)), feature("b", box(4.5, -3, 20, 6.5)),
                      feature("c", box(-3, 6.5, 20, 20)), feature("far", box(50, 50, 60, 60))});
  const Report report = stats(write_dem(folder / "dem.tif", hillside()),
                              {.questions = {.zones = polygons, .coverage = Coverage::center}});
  EXPECT_THAT(counts_of(report), ElementsAre(24, 48, 72, 0));
  EXPECT_EQ(report.zones[3].zone, "3") << "without a field, the feature ID";
  EXPECT_THAT(report.warnings, IsEmpty());
}

TEST(Zones, AreReprojectedFromAnyFormat) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside());
  const Dataset source =
      open_vector(write_polygons(folder / "zones.json", {feature(7, box(2, 3, 9, 8))}));
  for (const char* name : {"zones.gpkg", "zones.shp", "zones.geojson"}) {
    const std::unique_ptr<GDALVectorTranslateOptions, Closer<GDALVectorTranslateOptionsFree>>
        options(GDALVectorTranslateOptionsNew(list_of({"-t_srs", "EPSG:4326"}).List(), nullptr));
    GDALDatasetH from = source.get();
    GDALClose(
        GDALVectorTranslate((folder / name).c_str(), nullptr, 1, &from, options.get(), nullptr));
    const Report report = stats(dem, {.questions = {{}, folder / name, "NAME"}});
    EXPECT_THAT(counts_of(report), ElementsAre(35)) << name;
    EXPECT_TRUE(report.zones[0].is_number && report.zones[0].zone == "7");
  }
  EXPECT_THAT(
      [&] {
        stats(dem, {.output = {.overwrite = true},
                    .questions = {.zones = folder / "zones.shp", .report = folder / "zones.dbf"}});
      },
      ::testing::ThrowsMessage<OutputError>(HasSubstr("a file of the input")));
}

TEST(Zones, FindADemWhoseLongitudesPass180) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside(),
                                    {.crs = "EPSG:4326", .transform = {{250, 1, 0, 40, 0, -1}}});
  const std::string polygons = write_text(
      folder / "zones.json",
      R"({"type": "Polygon", "coordinates": [[[-109,30],[-105,30],[-105,33],[-109,33],[-109,30]]]})");
  EXPECT_THAT(counts_of(stats(dem, {.questions = {.zones = polygons}})), ElementsAre(12));
}

TEST_P(ZonesOnDevice, ARasterMayHaveAHundredThousandSparseIds) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({2000, 400}));
  const Raster<float> slope = slope_of(dem).cells;
  const auto id_at = [](Index x, Index y) {
    return (y / 2 * 500 + x / 4 - 50'000) * 90'000'000'007;
  };
  for (const char* layout : {"TILED=YES", "TILED=NO"}) {
    const std::string ids = write_dem(folder / "ids.tif", tabulate<double>(slope.size, id_at),
                                      {.type = GDT_Int64, .options = {layout}});
    const Report report = stats(dem, on_device({.questions = {.zones = ids}}));
    ASSERT_EQ(report.zones.size(), 100'000U);
    for (Index k = 0; k < 100'000; k += 7) {
      const Index left = k % 500 * 4;
      const Index top = k / 500 * 2;
      ASSERT_EQ(report.zones[k].zone, std::to_string(id_at(left, top)));
      ASSERT_TRUE(describes(report.zones[k].statistics,
                            valid_values(tabulate<float>({4, 2}, [&](Index x, Index y) {
                              return slope.at(left + x, top + y);
                            }))));
    }
  }
}

TEST(Zones, ARastersNodataIsNoZoneAndAZoneOnVoidsIsEmpty) {
  const Folder folder;
  Raster<double> heights = hillside();
  fill_cells(heights.view().part({8, 0, 4, 12}), double{NAN});
  const auto ids = tabulate<double>(heights.size, [](Index x, Index) { return x / 4 - 1; });
  for (const GDALDataType type : {GDT_Int16, GDT_Float64}) {
    const Report report = stats(
        write_dem(folder / "dem.tif", heights),
        {.questions = {.zones = write_dem(folder / "ids.tif", ids, {.type = type, .nodata = 0})}});
    EXPECT_THAT(counts_of(report), ElementsAre(48, 0));
    EXPECT_EQ(report.zones[0].zone, "-1");
  }
}

TEST(Zones, WhatCannotServeIsNamed) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside());
  const auto refusal = [&](const std::string& zones, const std::string& field = "") {
    return refusal_of(dem, {.questions = {{}, zones, field}});
  };
  const std::string polygons =
      write_polygons(folder / "zones.json", {feature("far", box(50, 50, 60, 60))});
  EXPECT_THAT(refusal(folder / "absent.gpkg"), HasSubstr("Cannot open --zones"));
  EXPECT_THAT(refusal(polygons, "owner"), HasSubstr("give --zone-field one of name"));
  EXPECT_THAT(refusal(write_text(folder / "none.json",
                                 R"({"type": "Feature", "properties": {}, "geometry": null})")),
              HasSubstr("has no polygons"));
  EXPECT_THAT(refusal(write_dem(folder / "fractions.tif", Raster<double>({12, 12}, 0.5))),
              HasSubstr("whole numbers"));
  const Raster<double> ones({12, 12}, 1);
  EXPECT_THAT(refusal(write_dem(folder / "small.tif", Raster<double>({11, 12}))),
              HasSubstr("not on the DEM's grid"));
  EXPECT_THAT(refusal(write_dem(folder / "moved.tif", ones,
                                {.transform = {{500005, 10, 0, 5100000, 0, -10}}})),
              HasSubstr("not on the DEM's grid"));
  EXPECT_THAT(refusal(write_dem(folder / "other.tif", ones, {.crs = "EPSG:32633"})),
              HasSubstr("not on the DEM's grid"));
  EXPECT_THAT(stats(dem, {.questions = {.zones = polygons}}).warnings,
              ElementsAre(HasSubstr("No zone of")));
}

TEST(ZonesCommand, NamesStayTextInTheCsvAndTheJson) {
  const Folder folder;
  const std::string polygons = write_polygons(
      folder / "zones.json", {feature("=SUM(A1)", box(0, 0, 2, 2)), feature("007", box(0, 0, 3, 1)),
                              feature("Öd, \"upper\"", box(50, 50, 60, 60))});
  const std::string flat = write_dem(folder / "dem.tif", Raster<double>({12, 12}, 5));
  std::vector<std::string> words{"stats", flat,        "--zones", polygons,   "--zone-field",
                                 "name",  "--classes", "30",      "--report", folder / "zones.csv",
                                 "--json"};
  const Json zones = Json::parse(run_clino(words).out)["zones"];
  EXPECT_EQ(zones[1]["zone"], "007");
  EXPECT_EQ(zones[1]["classes"][0]["area_m2"], 300);
  EXPECT_TRUE(zones[2]["mean"].is_null());
  EXPECT_EQ(read_bytes(folder / "zones.csv"),
            "zone,count,min,max,mean,stddev,area_m2,cells_0_30,area_m2_0_30,cells_30_up,area_m2_30_"
            "up,share,percent_0_30,percent_30_up\r\n"
            "\"'=SUM(A1)\",4,0,0,0,0,400,4,400,0,0,1,100,0\r\n"
            "\"007\",3,0,0,0,0,300,3,300,0,0,1,100,0\r\n"
            "\"Öd, \"\"upper\"\"\",0,,,,,0,0,0,0,0,0,,\r\n");
  EXPECT_THAT(run_clino(words).err, HasSubstr("--overwrite"));
  words.back() = "--overwrite";
  EXPECT_THAT(run_clino(words).out, ::testing::ContainsRegex("007 +3 +0.00"));
}

}  // namespace
}  // namespace clino::testing
