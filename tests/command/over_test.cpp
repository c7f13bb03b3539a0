// --over, from its text to the files.

#include <nlohmann/json.hpp>

#include "clino/arrays.hpp"
#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using OverFiles = OnEachDevice;
CLINO_ON_EACH_DEVICE(OverFiles);

Options over_option(const std::string& text, Options options = {}) {
  set_option(options, "over", text);
  return options;
}

Report over_report(const std::string& text, const DemFile& file, Size size = {12, 12}) {
  const Folder folder;
  return stats(write_dem(folder / "dem.tif", hillside(size), file), over_option(text));
}

std::pair<int, int> cells_in(const Report& report) {
  return {report.over.value().columns, report.over->rows};
}

TEST(OverOption, ADistanceBecomesTheNearestCellsOnEachAxis) {
  const DemFile oblong{.transform = {{5e5, 2, 0, 5e6, 0, -5}}};
  EXPECT_EQ(cells_in(over_report("40m", oblong)), std::pair(21, 9));
  EXPECT_EQ(cells_in(over_report("0.04 KM", oblong)), std::pair(21, 9));
  EXPECT_EQ(cells_in(over_report("7X5", oblong)), std::pair(7, 5));
  EXPECT_THAT(over_report("40m", oblong).warnings, IsEmpty());
  EXPECT_EQ(cells_in(over_report("40m", {.transform = {{5e5, 1.6, 3, 5e6, 1.2, -4}}})),
            std::pair(21, 9));

  // A half goes up, in either kind of foot.
  const DemFile feet{.crs = "EPSG:2927", .transform = {{1e6, 6, 0, 5e5, 0, -6}}, .unit = "ft"};
  for (const char* text : {"30ft", "30 us-ft", "10yd"})
    EXPECT_EQ(cells_in(over_report(text, feet)), std::pair(7, 7)) << text;
  // At 60 N, an arc second is 15.5 m by 30.9 m, and Web Mercator's metre is a half.
  EXPECT_EQ(cells_in(over_report("310m", {.crs = "EPSG:4326",
                                          .transform = {{10, 1 / 3600.0, 0, 60, 0, -1 / 3600.0}}})),
            std::pair(21, 11));
  EXPECT_EQ(cells_in(over_report("100m",
                                 {.crs = "EPSG:3857", .transform = {{0, 10, 0, 8399738, 0, -10}}})),
            std::pair(21, 21));
}

TEST(OverOption, WithoutACrsCellsAreInTheHeightsUnitOrElseSaidToBeMetres) {
  EXPECT_EQ(cells_in(over_report("100ft", {.crs = "", .unit = "ft"})), std::pair(11, 11));
  const Report unknown = over_report("100m", {.crs = ""});
  EXPECT_EQ(cells_in(unknown), std::pair(11, 11));
  EXPECT_THAT(unknown.warnings, ElementsAre(HasSubstr("taken to be in metres")));
  EXPECT_THAT(over_report("11x11", {.crs = ""}).warnings, IsEmpty());

  const Folder folder;
  const std::string bare =
      write_dem(folder / "bare.tif", hillside(), {.crs = "", .transform = std::nullopt});
  EXPECT_NO_THROW(derive_file("tpi", bare, folder / "a.tif", over_option("5x5")));
  EXPECT_THROW(derive_file("tpi", bare, folder / "b.tif", over_option("5m")), InputError);
}

TEST(OverOption, WarnsWhereTheWindowIsFarFromTheDistance) {
  EXPECT_THAT(over_report("5m", {}).warnings, ElementsAre(HasSubstr("span 20 m")));
  const DemFile tall{.crs = "EPSG:4326", .transform = {{0, 0.1, 0, 70, 0, -0.1}}};
  EXPECT_THAT(over_report("200km", tall, {12, 400}).warnings, ElementsAre(HasSubstr("in places")));
  EXPECT_THAT(over_report("200km", tall).warnings, IsEmpty());
}

TEST(OverOption, WhatCannotWorkIsAUsageError) {
  const Folder folder;
  write_dem(folder / "dem.tif", hillside());
  for (const auto& [line, words] :
       std::map<std::string, std::string>{{"slope --over 30", "its unit"},
                                          {"slope --over 9x5m", "its unit"},
                                          {"slope --over m", "its unit"},
                                          {"slope --over 8x8", "odd"},
                                          {"slope --over 1x9", "odd"},
                                          {"slope --over 1003x3", "1001"},
                                          {"slope --over=-5m", "above 0"},
                                          {"slope --over 11km", "1101 x 1101"},
                                          {"slope --method horn --over 9x9", "--method"},
                                          {"slope --edges reflect --over 9x9", "--edges"},
                                          {"slope --over 9x9 --also tri=t.tif", "tri"},
                                          {"tri --over 9x9", "--over"}}) {
    const Outcome outcome = run_in(folder, line + " dem.tif o.tif");
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_THAT(outcome.err, HasSubstr(words)) << line;
  }
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif"));
}

TEST(OverOption, TheReportTheMetadataAndTheCellSizeWarningNameIt) {
  const Folder folder;
  write_dem(folder / "dem.tif", hillside());
  const Outcome outcome = run_in(folder, "slope dem.tif o.tif --over 60m --json");
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["over"].dump(),
            R"({"columns":7,"height_m":60.0,"rows":7,"width_m":60.0})");
  const Dataset result = open_file(folder / "o.tif");
  EXPECT_STREQ(GDALGetMetadataItem(result.get(), "CLINO_OVER", nullptr), "7x7");
  EXPECT_STREQ(GDALGetMetadataItem(result.get(), "CLINO_OVER_WIDTH_M", nullptr), "60");
  EXPECT_EQ(GDALGetMetadataItem(result.get(), "CLINO_METHOD", nullptr), nullptr);
  EXPECT_THAT(run_in(folder, "stats dem.tif --cell-size 30").err, HasSubstr("--over"));
}

TEST(OverOption, ResumeRedoesTheTilesWithinReachOfAChange) {
  const Country country({120, 10}, Country::grid(12, 1, {10, 10}));
  const Options options = over_option("51x3", {.output = {.resume = true}});
  slope_file(country.tiles, country.out, options);
  country.write_tile(5, {.type = GDT_Float64});
  EXPECT_EQ(slope_file(country.tiles, country.out, options).tiles->written, 7);
}

TEST_P(OverFiles, HaveTheArraysBitsWithAnyThreadsMemoryAndBlocks) {
  const Folder folder;
  const Raster<double> heights = rough_ground({1300, 700});
  const Raster<float> cells =
      tabulate<float>(heights.size, [&](Index x, Index y) { return heights.at(x, y); });
  const std::string striped = write_dem(folder / "striped.tif", heights);
  const std::string tiled =
      write_dem(folder / "tiled.tif", heights, {.options = {"TILED=YES", "COMPRESS=DEFLATE"}});
  for (const char* product : {"slope", "curvature", "tpi", "roughness"}) {
    Options options = over_option(*product == 's' ? "301x151" : "41x75", on_device());
    Raster<float> expected(heights.size);
    derive(product, {cells.cells.data(), 1300, 700}, {expected.cells.data()}, Grid(10),
           {options.stencil});
    options.output = {.creation_options = {"COMPRESS=DEFLATE"}, .overwrite = true};
    derive_file(product, tiled, folder / "o.tif", options);
    EXPECT_TRUE(same_bits(read_raster(folder / "o.tif"), expected)) << product;
    options.execution.threads = 3;
    options.execution.memory = 68 << 20;
    derive_file(product, striped, folder / "o.tif", options);
    EXPECT_TRUE(same_bits(read_raster(folder / "o.tif"), expected)) << product;
  }
}

TEST_P(OverFiles, MeasureOnTheGroundAndInAnyUnit) {
  for (const char* name :
       {"web_mercator.tif", "polar_stereographic.tif", "latlon_high.tif", "sheared.tif",
        "feet_grid_metre_heights.tif", "packed_int16.tif", "float64_high_fine.tif"}) {
    const Slope slope =
        slope_of(source_dir() / "tests/cases" / name, over_option("5x7", on_device()));
    EXPECT_TRUE(all_near(slope.cells, 30, 0.02, 3)) << name;
  }
  const Options tiny_steps = on_device({.input = {.z_factor = 0.0001}});
  EXPECT_TRUE(all_near(
      slope_of(source_dir() / "tests/cases/int32_large.tif", over_option("5x7", tiny_steps)).cells,
      30, 0.001));
  // A microscope's scan, in metres.
  const Raster<float> scan =
      tabulate<float>({12, 12}, [](double x, double) { return 1e-9 * x * tangent_of(30); });
  Raster<float> slope(scan.size);
  clino::slope({scan.cells.data(), 12, 12}, {slope.cells.data()}, Grid(1e-9),
               {{.over = Over{.metres = 8e-9}}, {GetParam()}});
  EXPECT_TRUE(all_near(slope, 30, 1e-4));
}

}  // namespace
}  // namespace clino::testing
