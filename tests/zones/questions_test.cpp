// Conditions, measures and percentiles, against the same sums over the products' own rasters.

#include <nlohmann/json.hpp>

#include "clino/arrays.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using ConditionsAndMeasures = OnEachDevice;
CLINO_ON_EACH_DEVICE(ConditionsAndMeasures);

Raster<float> product_of(const std::string& product, const std::string& dem,
                         const Stencil& stencil = {}) {
  const Folder folder;
  derive_file(product, dem, folder / "o.tif", {stencil});
  return read_raster(folder / "o.tif");
}

// By nearest rank.
double percentile_of(std::vector<double> values, double percent) {
  std::ranges::sort(values);
  const auto rank =
      static_cast<std::size_t>(std::ceil(percent * static_cast<double>(values.size()) / 100));
  return values.at(std::max<std::size_t>(rank, 1) - 1);
}

void expect_to_describe(const Statistics& found, const std::vector<Percentile>& percentiles,
                        double resolution, const std::vector<double>& values) {
  ASSERT_FALSE(values.empty());
  ASSERT_EQ(found.count, std::ssize(values));
  EXPECT_EQ(found.min, std::ranges::min(values));
  EXPECT_EQ(found.max, std::ranges::max(values));
  EXPECT_NEAR(
      found.mean,
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()),
      1e-4);
  ASSERT_FALSE(percentiles.empty());
  for (const auto [percent, value] : percentiles)
    EXPECT_NEAR(value, percentile_of(values, percent), resolution / 2) << percent;
}

TEST_P(ConditionsAndMeasures, ConditionsMeasuresAndPercentilesAreThoseOfTheRasters) {
  const Country country({700, 600}, Country::grid(2, 2, {350, 300}),
                        {.options = {"TILED=YES", "COMPRESS=DEFLATE"}});
  const Stencil stencil{.units = Units::percent};
  const Raster<float> slope = product_of("slope", country.whole_dem, stencil);
  const Raster<float> aspect = product_of("aspect", country.whole_dem);
  const Raster<float> tpi = product_of("tpi", country.whole_dem);
  const Raster<float> heights = read_raster(country.whole_dem);
  const auto zone_of = [](Index x, Index y) { return (x + y) / 10 % 3; };
  const double steepest = slope.at(300, 200);
  const double lowest = heights.at(350, 250);

  Raster<float> expected(slope.size, NAN);
  std::array<std::array<std::vector<double>, 3>, 4> values;  // of each zone and of all, by measure
  for (Index k = 0; k < slope.size.cells(); ++k) {
    if (!(slope.cells[k] <= steepest && (aspect.cells[k] >= 200 || aspect.cells[k] < 100) &&
          heights.cells[k] > lowest))
      continue;
    expected.cells[k] = slope.cells[k];
    for (const Index zone : {zone_of(k % 700, k / 700), Index{3}}) {
      values.at(zone)[0].push_back(slope.cells[k]);
      values.at(zone)[1].push_back(tpi.cells[k]);
      values.at(zone)[2].push_back(heights.cells[k]);
    }
  }
  Options options =
      on_device({.stencil = stencil,
                 .output = {.creation_options = {"COMPRESS=DEFLATE"}, .overwrite = true}});
  options.questions = {
      .zones = write_dem(country.folder / "zones.tif", tabulate<double>(slope.size, zone_of),
                         {.type = GDT_Int16}),
      .where = {fmt::format("slope<={}", steepest), "aspect=200..100",
                fmt::format(" Elevation > {}", lowest)},
      .measure = {"elevation", "tpi"},
      .percentiles = {0, 2.5, 50, 100}};
  std::string answers;
  for (const bool check : {false, true}) {
    options.check = check;
    const Report report = slope_file(country.whole_dem, country.folder / "o.tif", options);
    EXPECT_TRUE(same_bits(read_raster(country.folder / "o.tif"), expected));
    EXPECT_TRUE(!check || report.check->passed());
    EXPECT_EQ(report.resolution, 1 / 32.0);  // which is under 0.02 degrees
    ASSERT_EQ(report.zones.size(), 3U);
    for (std::size_t k = 0; k < 4; ++k) {
      const ZoneReport zone = k < 3 ? report.zones[k]
                                    : ZoneReport{.statistics = report.statistics,
                                                 .percentiles = report.percentiles,
                                                 .measures = report.measures};
      expect_to_describe(zone.statistics, zone.percentiles, report.resolution, values.at(k)[0]);
      for (const Measure& one : zone.measures)
        expect_to_describe(one.statistics, one.percentiles, one.resolution,
                           values.at(k)[one.name == "tpi" ? 1 : 2]);
    }
    EXPECT_DOUBLE_EQ(report.zones[0].share,
                     static_cast<double>(values[0][0].size()) / (700 * 600 / 3.0));
    answers = answers_in(report);
  }
  options.check = false;
  options.output.resume = true;
  EXPECT_EQ(answers_in(slope_file(country.tiles, country.out, options)), answers);
  const Report kept = slope_file(country.tiles, country.out, options);
  EXPECT_EQ(kept.tiles->kept, 4);
  EXPECT_EQ(answers_in(kept), answers);
  EXPECT_TRUE(same_bits(read_raster(country.out + "slope.vrt"), expected));

  const ArrayOptions of_array{
      .stencil = stencil, .execution = options.execution, .questions = options.questions};
  EXPECT_EQ(answers_in(stats({heights.cells.data(), 700, 600},
                             Grid({700, 600, DemFile().transform, DemFile().crs}), of_array)),
            answers);
}

TEST_P(ConditionsAndMeasures, ElevationHasItsScaleOffsetAndSign) {
  const Country country({40, 20}, Country::grid(2, 1, {20, 20}));
  const auto packed = [](double scale, double offset) {
    return DemFile{.type = GDT_Float64, .finish = [=](GDALDatasetH dataset) {
                     GDALSetRasterScale(GDALGetRasterBand(dataset, 1), scale);
                     GDALSetRasterOffset(GDALGetRasterBand(dataset, 1), offset);
                   }};
  };
  country.write_tile(0, packed(0.5, 1000), [](double height) { return (height - 1000) * 2; });
  country.write_tile(1, packed(-0.25, -300), [](double height) { return (height + 300) * -4; });
  const Options options = on_device({.questions = {.measure = {"elevation"}}});
  for (const auto& [input, columns] : {std::pair(country.tiles, Rect{0, 0, 40, 20}),
                                       {country.tiles + Country::name(1), Rect{20, 0, 20, 20}}}) {
    double highest = -INFINITY;
    for (Index k = 0; k < columns.cells(); ++k)
      highest =
          std::fmax(highest, country.heights.at(columns.x + k % columns.width, k / columns.width));
    EXPECT_NEAR(stats(input, options).measures.at(0).statistics.max, highest, 1e-3) << input;
  }
}

TEST_P(ConditionsAndMeasures, SignedProductsHaveClassesEitherSideOfZero) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({90, 70}));
  const Raster<float> tpi = product_of("tpi", dem);
  const Report report = derive_file(
      "tpi", dem, folder / "o.tif",
      on_device({.questions = {.classes = {-0.01, 0, 0.01}, .report = folder / "o.csv"}}));
  const Raster<float> expected = tabulate<float>(tpi.size, [&](Index x, Index y) {
    const double value = tpi.at(x, y);
    return std::isnan(value) ? NAN
           : value < -0.01   ? 1.0F
           : value < 0       ? 2.0F
           : value < 0.01    ? 3.0F
                             : 4.0F;
  });
  EXPECT_TRUE(same_bits(read_raster(folder / "o.tif"), expected));
  EXPECT_EQ(report.classes.at(0).from, -INFINITY);
  EXPECT_EQ(report.classes[0].area_m2, 100 * std::ranges::count(expected.cells, 1.0F));
  EXPECT_THAT(read_bytes(folder / "o.csv"), HasSubstr("cells_down_-0.01,"));
}

TEST(QuestionOptions, ElevationInColoursIsAsItsMakersDefineIt) {
  const Folder folder;
  const std::string dem =
      write_dem(folder / "rgb.tif", Raster<double>({4, 4}, 130),
                {.type = GDT_Byte, .bands = 3, .finish = [](GDALDatasetH dataset) {
                   for (const int band : {2, 3})
                     write_band(GDALGetRasterBand(dataset, band), Raster<double>({4, 4}, 64));
                 }});
  const auto mean_as = [&](Rgb rgb) {
    return stats(dem, {.input = {.rgb = rgb, .trust_heights = true},
                       .questions = {.measure = {"elevation"}}})
        .measures.at(0)
        .statistics.mean;
  };
  EXPECT_EQ(mean_as(Rgb::terrarium), 130 * 256 + 64 + 64 / 256.0 - 32768);
  EXPECT_NEAR(mean_as(Rgb::mapbox), (130 * 65536 + 64 * 256 + 64) * 0.1 - 10000, 0.1);
}

TEST(QuestionOptions, AFormatThatDropsTheScaleIsRefused) {
  const Folder folder;
  write_dem(folder / "dem.tif", hillside());
  const Outcome outcome = run_in(folder, "slope dem.tif o.gpkg --type UInt16 --scale 0.01");
  EXPECT_THAT(outcome.err, HasSubstr("does not keep the --scale"));
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif"));
}

TEST(QuestionOptions, PercentilesOfAspectGoRoundNorth) {
  const Folder folder;
  // A cone's northern foot, which faces from 334 to 26 degrees.
  const std::string dem =
      write_dem(folder / "dem.tif", tabulate<double>({101, 20}, [](Index x, Index y) {
                  return -std::hypot(static_cast<double>(x - 50), static_cast<double>(y - 120));
                }));
  const Report report = derive_file(
      "aspect", dem, folder / "o.tif",
      {.stencil = {.edges = Edges::nodata}, .questions = {.percentiles = {10, 50, 90}}});
  EXPECT_NEAR(report.percentiles[0].value, 340.5, 0.7);
  EXPECT_NEAR(std::remainder(report.percentiles[1].value, 360), 0, 0.1);
  EXPECT_NEAR(report.percentiles[2].value, 19.5, 0.7);
}

TEST(QuestionOptions, PercentilesReachAnyValueAndLeaveOutSharedRows) {
  const Country country({41, 10}, Country::grid(2, 1, {21, 10}, 1));
  Options options{.stencil = {.units = Units::percent}, .input = {.z_factor = 1e6}};
  std::vector<double> values;
  for (const float cell : slope_of(country.whole_dem, options).cells.cells) {
    if (!std::isnan(cell)) values.push_back(cell);
  }
  options.questions.percentiles = {1, 25, 50, 75, 99};
  for (const auto [percent, value] : slope_file(country.tiles, country.out, options).percentiles)
    EXPECT_NEAR(value, percentile_of(values, percent), 1 / 64.0) << percent;
}

TEST(QuestionOptions, ResumeKnowsWhatAConditionDependsOn) {
  const Country country({40, 20}, Country::grid(2, 1, {20, 20}));
  Options options{.output = {.resume = true}, .questions = {.where = {"slope<10"}}};
  derive_file("tpi", country.tiles, country.out, options);
  EXPECT_EQ(derive_file("tpi", country.tiles, country.out, options).tiles->kept, 2);
  options.stencil.units = Units::percent;
  EXPECT_EQ(derive_file("tpi", country.tiles, country.out, options).tiles->kept, 0);
  options.questions.where = {"slope<11"};
  EXPECT_EQ(derive_file("tpi", country.tiles, country.out, options).tiles->kept, 0);
}

TEST(QuestionOptions, WhatMakesNoSenseIsAUsageError) {
  const Folder folder;
  write_dem(folder / "dem.tif", hillside());
  for (const auto& [words, message] : std::map<std::string, std::string>{
           {"--where slope", "quotes"},
           {"--where slope=10", "135..225"},
           {"--where 'slope<ten'", "\"slope<10\""},
           {"--where 'slope<'", "\"slope<10\""},
           {"--where 'slope<nan'", "\"slope<10\""},
           {"--where 'height>3'", "elevation"},
           {"--where slope=20..10", "empty"},
           {"--where 'tri>1' --over 5x5", "--over"},
           {"--measure aspect,", "elevation"},
           {"--percentiles 101", "0 to 100"},
           {"--coverage touched", "--zones"},
           {"--clip-layer a", "--clip"},
           {"--zone-layer a", "--zones"},
           {"--colors red,blue", "--classes"},
           {"--classes 1 --colors red", "2"},
           {"--classes 1 --colors red,#12", "#f08c28"},
           {"--classes 1 --type Int16", "Byte"},
           {"--type Byte --nodata -1", "Byte"},
           {"--type Int16 --precision 1", "Int16"},
           {"--type Int16 --co COMPRESS=LZW --co PREDICTOR=3", "floats"},
           {"--also elevation=e.tif", "not a product"}}) {
    const Outcome outcome = run_in(folder, "slope dem.tif o.tif " + words);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << words;
  }
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif"));
  EXPECT_EQ(
      run_in(folder, "tpi dem.tif o.tif --units percent --where 'slope>50' --report o.json").status,
      0);
  EXPECT_EQ(nlohmann::json::parse(read_bytes(folder / "o.json"))["area_m2"], 12 * 12 * 100);
}

}  // namespace
}  // namespace clino::testing
