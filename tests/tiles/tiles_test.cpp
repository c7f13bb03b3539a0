// Sets of tiles give what the whole raster gives.

#include "tests/support/tiles.hpp"

#include <nlohmann/json.hpp>

#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"

namespace clino::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Tiles = OnEachDevice;
CLINO_ON_EACH_DEVICE(Tiles);

// As a mosaic, as a folder, through its VRT, and as statistics.
void expect_the_whole(const Country& country, Options options) {
  const Folder& folder = country.folder;
  options.check = true;
  options.output.overwrite = true;
  options.questions.zones = write_dem(
      folder / "zones.tif",
      tabulate<double>(country.heights.size, [](Index x, Index y) { return (x + 2 * y) / 150; }),
      country.file);
  const auto run = [&](const std::string& input, const std::string& slope,
                       const std::string& aspect) {
    options.output.also = {{"aspect", folder / aspect}};
    options.output.preview = folder / (aspect.substr(0, 2) + ".png");
    const Report report = slope_file(input, folder / slope, options);
    EXPECT_TRUE(report.check.value().passed());
    return answers_in(report) + read_bytes(options.output.preview);
  };
  const std::string answers = run(country.whole_dem, "slope.tif", "aspect.tif");
  const Raster<float> slope = read_raster(folder / "slope.tif");
  const Raster<float> aspect = read_raster(folder / "aspect.tif");

  EXPECT_TRUE(run(country.tiles, "mosaic.tif", "mosaic_aspect.tif") == answers);
  EXPECT_TRUE(same_bits(read_raster(folder / "mosaic.tif"), slope));
  EXPECT_TRUE(same_bits(read_raster(folder / "mosaic_aspect.tif"), aspect));

  EXPECT_TRUE(run(country.tiles, "out/", "facing/") == answers);
  EXPECT_TRUE(same_bits(read_raster(country.out + "slope.vrt"), slope));
  EXPECT_TRUE(same_bits(read_raster(folder / "facing/aspect.vrt"), aspect));
  for (std::size_t k = 0; k < country.areas.size(); ++k) {
    EXPECT_TRUE(same_bits(read_raster(country.out + Country::name(k)), country.part_of(slope, k)))
        << k;
  }
  options.output = {};
  EXPECT_TRUE(answers.starts_with(answers_in(stats(country.tiles, options))));
}

TEST_P(Tiles, OfAnySizeWithOverlapsAndGaps) {
  const Country country({900, 620}, {{300, 0, 600, 300},
                                     {0, 0, 300, 301},
                                     {0, 301, 1, 1},
                                     {1, 300, 420, 320},
                                     {250, 250, 100, 100},
                                     {500, 300, 400, 3},
                                     {640, 500, 260, 120},
                                     {260, 260, 20, 20}});
  for (const Edges edges : {Edges::reflect, Edges::extrapolate, Edges::nodata}) {
    expect_the_whole(country,
                     on_device({.stencil = {.edges = edges}, .execution = {.threads = 3}}));
  }
}

TEST_P(Tiles, ThatShareAnEdgeRowCountItOnce) {
  const DemFile srtm{.crs = "EPSG:4326",
                     .transform = {{7, 0.125, 0, 70, 0, -0.125}},
                     .options = {"COMPRESS=DEFLATE"}};
  expect_the_whole(Country({361, 241}, Country::grid(3, 2, {121, 121}, 1), srtm),
                   on_device({.questions = {{0.002, 0.004}}}));
}

TEST_P(Tiles, RoundTheWorldOrRotated) {
  expect_the_whole(Country({720, 200}, Country::grid(4, 2, {180, 100}),
                           {.crs = "EPSG:4326", .transform = {{-180, 0.5, 0, 50, 0, -0.5}}}),
                   on_device());
  expect_the_whole(
      Country({200, 120}, Country::grid(2, 2, {100, 60}), {.transform = {{5e5, 8, 6, 5e6, 6, -8}}}),
      on_device());
}

TEST_P(Tiles, OverADistanceHaveNoSeamsWhereTheHaloIsWiderThanATile) {
  std::vector<Rect> areas = Country::grid(9, 7, {16, 12});
  areas.erase(areas.begin() + 31);
  expect_the_whole(
      Country({144, 84}, areas, {.options = {"COMPRESS=DEFLATE"}}),
      on_device({.stencil = {.over = Over{.metres = 500}}, .execution = {.threads = 3}}));
  expect_the_whole(Country({700, 300}, Country::grid(2, 1, {350, 300})),
                   on_device({.stencil = {.edges = Edges::nodata, .over = Over{9, 71}}}));
}

TEST_P(Tiles, OverADistanceWrapRoundTheWorldMoreThanOnce) {
  const Country world({72, 20}, Country::grid(4, 2, {18, 10}),
                      {.crs = "EPSG:4326", .transform = {{-180, 5, 0, 50, 0, -5}}});
  for (const int columns : {11, 201}) {
    const Options options = on_device({.stencil = {.over = Over{columns, 5}}});
    expect_the_whole(world, options);
    // The same world, cut at another meridian.
    const auto turned = [](const auto& cells) {
      return [&cells](Index x, Index y) { return cells.at((x + 30) % 72, y); };
    };
    const std::string other = write_dem(
        world.folder / "turned.tif", tabulate<double>({72, 20}, turned(world.heights)), world.file);
    const Raster<float> slope = read_raster(world.folder / "slope.tif");
    EXPECT_TRUE(
        same_bits(slope_of(other, options).cells, tabulate<float>({72, 20}, turned(slope))));
  }
}

TEST(TileSet, DistancesAreDecidedOnceForAll) {
  // Mercator's scale is within 0.5% up to 5.7 N, which is half way.
  const Country country({100, 600}, Country::grid(1, 6, {100, 100}),
                        {.crs = "EPSG:3395", .transform = {{0, 2000, 0, 1.2e6, 0, -2000}}});
  EXPECT_EQ(stats(country.tiles + Country::name(5)).distance, Distance::map);
  EXPECT_EQ(stats(country.tiles).distance, Distance::ground);
  expect_the_whole(country, {});
}

TEST(TileSet, MayMixTypesAndPackings) {
  Country country({200, 100}, Country::grid(2, 1, {100, 100}));
  for (double& height : country.heights.cells) height = std::round(height * 4) / 4;
  write_dem(country.whole_dem, country.heights, {.type = GDT_Float64});
  country.write_tile(0, {});
  const auto pack = [](GDALDatasetH dataset) {
    GDALSetRasterScale(GDALGetRasterBand(dataset, 1), 0.25);
    GDALSetRasterOffset(GDALGetRasterBand(dataset, 1), 1000);
  };
  country.write_tile(1, {.type = GDT_Int16, .nodata = -32768, .finish = pack}, [](double height) {
    return std::isnan(height) ? -32768 : (height - 1000) * 4;
  });
  expect_the_whole(country, {});
}

TEST(TileSet, TheLastTileThatHasAHeightWins) {
  const Folder folder;
  Raster<double> upper({3, 3}, 7);
  upper.at(0, 0) = NAN;
  const std::vector<std::string> both{write_dem(folder / "a.tif", Raster<double>({5, 3}, 1)),
                                      write_dem(folder / "b.tif", upper)};
  derive_file("tpi", both, folder / "ab.tif");
  EXPECT_EQ(read_raster(folder / "ab.tif").at(1, 1), 0.75);
  derive_file("tpi", std::vector{both[1], both[0]}, folder / "ba.tif");
  EXPECT_TRUE(all_near(read_raster(folder / "ba.tif"), 0, 0));
}

TEST(TileSet, ThoseThatDoNotFitAreNamedInPairs) {
  const Folder folder;
  const std::string first = write_dem(folder / "first.tif", hillside(), {.unit = "m"});
  for (const auto& [file, reason] : std::vector<std::pair<DemFile, std::string>>{
           {{.crs = "EPSG:32633"}, "different CRSs"},
           {{.crs = ""}, "do not both have a CRS"},
           {{.transform = {{500120, 5, 0, 5100000, 0, -5}}}, "different cell sizes"},
           {{.transform = {{500125, 10, 0, 5100000, 0, -10}}}, "not on one grid"},
           {{.unit = "ft"}, "different units"}}) {
    const std::vector<std::string> both{first, write_dem(folder / "second.tif", hillside(), file)};
    EXPECT_THAT([&] { slope_file(both, folder / "out.tif"); },
                ::testing::ThrowsMessage<InputError>(AllOf(
                    HasSubstr("first.tif and "), HasSubstr("second.tif"), HasSubstr(reason))));
  }
  EXPECT_THAT(folder.names(), ElementsAre("first.tif", "second.tif"));
}

TEST(TileSetCommand, TakesFilesAFolderOrAListAndSkipsStrays) {
  const Country country({200, 100}, Country::grid(2, 1, {100, 100}));
  const auto run = [&](const std::string& line) { return run_in(country.folder, line); };
  translate(country.tiles + "t1001.tif", country.tiles + "east.asc", {});
  fs::remove(country.tiles + "t1001.tif");
  build_vrt(country.tiles + "index.vrt", {country.whole_dem});
  for (const char* stray :
       {"README.txt", "t1000.tif.aux.xml", "index.csv", "look.png", "._t1000.tif"}) {
    write_text(country.tiles + stray, contains(stray, "xml") ? "<PAMDataset/>" : "1,2,3\n");
  }
  write_text(country.tiles + "list.txt", "# two\r\nt1000.tif\r\n\r\n\"tiles/east.asc\"\r\n");
  for (const char* input : {"tiles", "tiles/t1000.tif tiles/east.asc", "@tiles/list.txt"}) {
    const Outcome outcome = run(fmt::format("slope {} out/ --overwrite --json", input));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(nlohmann::json::parse(outcome.out)["tiles"]["written"], 2);
    EXPECT_TRUE(all_near(
        read_raster(country.out + "slope.vrt"),
        [slope = slope_of(country.whole_dem).cells](Index x, Index y) { return slope.at(x, y); },
        1e-3));
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(country.out), {}), 3);
  EXPECT_TRUE(fs::exists(country.out + "east.tif"));

  fs::copy(country.tiles + "t1000.tif", country.folder / "t1000.tif");
  for (const auto& [line, complaint] :
       {std::pair{"tiles out/", "--resume keeps"},
        {"tiles tiles/ --overwrite", "a file of the input"},
        {"tiles tiles/t1000.tif --overwrite", "a file of the input"},
        {"@tiles/list.txt tiles/list.txt --overwrite --format GTiff", "a file of the input"},
        {"tiles t1000.tif new/", "would both be written"},
        {"@absent.txt new/", "cannot be read"},
        {"tiles new.tif --resume", "for a folder"},
        {"tiles new/ --also tri=tri.tif", "must be a folder"}}) {
    EXPECT_THAT(run(fmt::format("slope {}", line)).err, HasSubstr(complaint));
  }
  EXPECT_FALSE(fs::exists(country.folder / "new"));
}

TEST(TileSetCommand, HundredsOfTilesNeedFewDescriptors) {
  const Country country({200, 150}, Country::grid(20, 15, {10, 10}));
  for (const std::string& output : {country.out, country.folder / "mosaic.tif"}) {
    const Outcome outcome =
        run_clino({"slope", country.tiles, output, "--threads", "16"}, "ulimit -n 128");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(same_bits(read_raster(output == country.out ? output + "slope.vrt" : output),
                          slope_of(country.whole_dem).cells));
  }
}

TEST(TileSet, ItsOpenFilesCountAgainstTheMemory) {
  const Country country({500, 500}, Country::grid(5, 5, {100, 100}),
                        {.options = {"TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512"}});
  const auto warnings = [&](const std::string& input, const std::string& output, Index mebibytes) {
    return slope_file(input, country.folder / output,
                      {.output = {.overwrite = true}, .execution = {.memory = mebibytes << 20}})
        .warnings;
  };
  EXPECT_THAT(warnings(country.tiles + Country::name(0), "one.tif", 90), IsEmpty());
  for (const std::string output : {"out/", "mosaic.tif"}) {
    // The libraries' 64 MiB, 32 of open files, and a little for edges and the work.
    const std::vector<std::string> said = warnings(country.tiles, output, 90);
    ASSERT_THAT(said, ElementsAre(HasSubstr("about ")));
    EXPECT_NEAR(std::stoi(said[0].substr(said[0].find("about ") + 6)), 103, 6);
    EXPECT_THAT(warnings(country.tiles, output, 110), IsEmpty());
  }
}

TEST(TileSet, RealOnesGiveWhatTheirVrtGives) {
  const char* dems = std::getenv("CLINO_TEST_DEMS");
  if (dems == nullptr) GTEST_SKIP() << "CLINO_TEST_DEMS is not set";
  for (std::vector<std::string> tiles :
       {std::vector<std::string>{"N00E010.hgt", "N00E011.hgt.zip"},
        {"glo30_la_se.tif", "glo30_la_sw.tif", "glo30_la_ne.tif", "glo30_la_nw.tif"}}) {
    const Folder folder;
    for (std::string& tile : tiles) tile = fmt::format("{}/{}", dems, tile);
    const Slope expected =
        slope_of(translate(build_vrt(folder / "all.vrt", tiles), folder / "all.tif", {}));
    EXPECT_EQ(slope_file(tiles, folder / "out/").statistics.count,
              expected.report.statistics.count);
    EXPECT_TRUE(same_bits(read_raster(folder / "out/slope.vrt"), expected.cells));
  }
}

}  // namespace
}  // namespace clino::testing
