// Statistics, classes and their areas, from files and through the command.

#include <nlohmann/json.hpp>
#include <numbers>

#include "core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/totals.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Json = nlohmann::json;

using StatisticsAndClasses = OnEachDevice;
CLINO_ON_EACH_DEVICE(StatisticsAndClasses);

// What QGIS finds without reading a cell.
Statistics stored_in(const std::string& path) {
  const Dataset dataset = open_file(path);
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  Statistics found;
  EXPECT_EQ(GDALGetRasterStatistics(band, FALSE, FALSE, &found.min, &found.max, &found.mean,
                                    &found.stddev),
            CE_None);
  const double percent =
      std::stod(text_of(GDALGetMetadataItem(band, "STATISTICS_VALID_PERCENT", nullptr)));
  found.count =
      std::llround(percent / 100 * static_cast<double>(raster_size(dataset.get()).cells()));
  EXPECT_EQ(GDALGetMetadataItem(band, "CLINO_ROOM", nullptr), nullptr);
  return found;
}

TEST_P(StatisticsAndClasses, EveryOutputStoresTheStatisticsOfItsOwnCells) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({700, 530}));
  for (OutputOptions output : std::vector<OutputOptions>{{},
                                                         {.precision = 0.3},
                                                         {.format = "COG"},
                                                         {.creation_options = {"TILED=NO"}},
                                                         {.creation_options = {"PROFILE=BASELINE"}},
                                                         {.format = "HFA"}}) {
    SCOPED_TRACE(fmt::format("{}{}", output.format, joined(output.creation_options)));
    const Folder out;
    output.also = {{"tpi", out / "tpi"}, {"hillshade", out / "hillshade"}};
    const Report report = slope_file(dem, out / "slope", on_device({.output = output}));
    EXPECT_TRUE(describes(report.statistics, valid_values(read_raster(out / "slope"))));
    for (const char* name : {"slope", "tpi", "hillshade"}) {
      EXPECT_TRUE(describes(stored_in(out / name), valid_values(read_raster(out / name)))) << name;
    }
    if (output.creation_options.empty() && output.format != "HFA") {
      EXPECT_THAT(out.names(), ElementsAre("hillshade", "slope", "tpi")) << "they are in the TIFF";
    }
  }
}

TEST_P(StatisticsAndClasses, StatsWritesNothingAndAgreesWithTheRaster) {
  const Folder folder;
  Raster<double> heights = rough_ground({600, 400});
  heights.at(50, 50) = 1e7;  // a slope far past the histogram's end
  const std::string dem = write_dem(folder / "dem.tif", heights);
  for (const Units units : {Units::degrees, Units::percent, Units::radians}) {
    const Options options = on_device({.stencil = {units}, .input = {.trust_heights = true}});
    const Report report = stats(dem, options);
    EXPECT_THAT(folder.names(), ElementsAre("dem.tif"));
    EXPECT_EQ(report.device, GetParam());
    std::vector<double> values = valid_values(slope_of(dem, options).cells);
    EXPECT_TRUE(describes(report.statistics, values));
    std::sort(values.begin(), values.end());
    const Distribution& found = report.distribution.value();
    EXPECT_NEAR(found.percentiles.at(50), values[(values.size() - 1) / 2], found.resolution / 2);
    EXPECT_EQ(std::accumulate(found.counts.begin(), found.counts.end(), Index{0}), values.size());
  }
}

TEST_P(StatisticsAndClasses, ClassesAreAByteRasterWithColoursAndNames) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({700, 530}));
  const Raster<float> slope = slope_of(dem).cells;
  const std::vector<double> breaks{1, 2.5, 4};
  for (const char* format : {"GTiff", "COG", "PNG"}) {
    const std::string path = folder / format;
    const Report report = slope_file(
        dem, path, on_device({.output = {format}, .questions = {{0, 1, 2.5, 4}}, .check = true}));
    EXPECT_TRUE(divides(report.classes, valid_values(slope), breaks, 100));
    EXPECT_GT(report.classes.back().cells, 0);

    const Raster<float> classes = read_raster(path);
    for (Index k = 0; k < slope.size.cells(); ++k) {
      const auto number =
          1 + std::upper_bound(breaks.begin(), breaks.end(), slope.cells[k]) - breaks.begin();
      ASSERT_TRUE(std::isnan(slope.cells[k]) ? std::isnan(classes.cells[k])
                                             : classes.cells[k] == number);
    }
    EXPECT_TRUE(describes(stored_in(path), valid_values(classes)));
    const Dataset dataset = open_file(path);
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
    EXPECT_EQ(GDALGetRasterDataType(band), GDT_Byte);
    ASSERT_NE(GDALGetRasterColorTable(band), nullptr);
    EXPECT_NE(GDALGetColorEntry(GDALGetRasterColorTable(band), 1)->c2,
              GDALGetColorEntry(GDALGetRasterColorTable(band), 4)->c2);
    EXPECT_THAT(strings_of(GDALGetRasterCategoryNames(band)),
                ElementsAre("", "0 to 1 degrees", "1 to 2.5 degrees", "2.5 to 4 degrees",
                            "4 degrees and over"));
    if (GDALGetOverviewCount(band) > 0) {
      for (const double value : valid_values(read_band(GDALGetOverview(band, 0))))
        ASSERT_LE(value, 4);
    }
  }
}

// Of the WGS 84 ellipsoid, from the equator to a latitude, for each degree of longitude.
double zone_area(double latitude) {
  constexpr double e = 0.0818191908426215;
  const double sine = std::sin(latitude * std::numbers::pi / 180);
  return std::pow(6356752.314245, 2) * std::numbers::pi / 360 *
         (sine / (1 - e * e * sine * sine) + std::atanh(e * sine) / e);
}

TEST_P(StatisticsAndClasses, AreasAreTrueOnLatLonAndWebMercator) {
  const Folder folder;
  const auto area_of_dem = [&](const char* crs, GeoTransform transform, Distance distance) {
    const std::string dem = write_dem(folder / "dem.tif", Raster<double>({800, 600}, 5),
                                      {.crs = crs, .transform = transform});
    return stats(dem, on_device({.input = {distance}, .questions = {{30}}})).classes[0].area_m2;
  };
  const double lat_lon = 8 * (zone_area(70) - zone_area(40));
  EXPECT_NEAR(area_of_dem("EPSG:4326", {10, 0.01, 0, 70, 0, -0.05}, Distance::automatic), lat_lon,
              1e-6 * lat_lon);

  constexpr double radius = 6378137;
  const auto latitude = [](double y) {
    return std::atan(std::sinh(y / radius)) * 180 / std::numbers::pi;
  };
  const double mercator = 80'000 / radius * 180 / std::numbers::pi *
                          (zone_area(latitude(8'400'000)) - zone_area(latitude(8'340'000)));
  const GeoTransform place{1e6, 100, 0, 8'400'000, 0, -100};
  EXPECT_NEAR(area_of_dem("EPSG:3857", place, Distance::automatic), mercator, 1e-4 * mercator);
  EXPECT_EQ(area_of_dem("EPSG:3857", place, Distance::map), 80'000.0 * 60'000);
  EXPECT_NEAR(area_of_dem("EPSG:2927", {1.3e6, 10, 0, 5e5, 0, -10}, Distance::automatic),
              800 * 600 * std::pow(12000.0 / 3937, 2), 1e-3);
}

TEST(StatsCommand, PrintsTablesOrJson) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside());
  const std::vector<std::string> words{"stats",       dem,         "--edges",
                                       "extrapolate", "--classes", "20,40"};
  const Outcome table = run_clino(words);
  EXPECT_EQ(table.status, 0) << table.err;
  EXPECT_THAT(table.out, ::testing::ContainsRegex("20 to 40 +144 +14400 +100.0%"));
  EXPECT_THAT(table.out, ::testing::ContainsRegex("slope +144 +30.00 +30.00 +30.00 +0.00"));

  const Json json = Json::parse(run_clino({"stats", dem, "--edges", "extrapolate", "--classes",
                                           "avalanche", "--units", "percent", "--json"})
                                    .out);
  EXPECT_EQ(json["statistics"]["count"], 144);
  EXPECT_NEAR(json["statistics"]["mean"], 100 / std::sqrt(3), 1e-3);
  EXPECT_NEAR(json["percentiles"]["p50"], 100 / std::sqrt(3), 1e-2);
  ASSERT_EQ(json["classes"].size(), 5U);
  EXPECT_EQ(
      json["classes"][4],
      Json::parse(R"({"from": 100.0, "to": null, "cells": 0, "area_m2": 0.0, "percent": 0.0})"));
}

TEST(StatsCommand, RefusesWhatMakesNoSense) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside());
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--classes", "30,20"}, "each larger"},
      {{"--classes", "30,,40"}, "needs a number"},
      {{"--classes", "nan"}, "above 0"},
      {{"--classes", "30", "--precision", "1"}, "no effect"},
      {{"--classes", "30", "--co", "COMPRESS=LZW", "--co", "PREDICTOR=3"}, "Byte result takes 2"},
      {{"--classes", "30", "--format", "COG", "--co", "RESAMPLING=AVERAGE"}, "have no mean"},
      {{"--zone-field", "name"}, "needs --zones"},
      {{"--preview", folder / "map.jpg"}, ".png"},
      {{"--report", folder / "out.tif"}, "two outputs"}};
  for (auto [words, complaint] : cases) {
    words.insert(words.begin(), {"slope", dem, folder / "out.tif"});
    const Outcome outcome = run_clino(words);
    EXPECT_EQ(outcome.status, 2) << complaint;
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif"));
}

}  // namespace
}  // namespace clino::testing
