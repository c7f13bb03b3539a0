// Sets whose tiles differ in cell size or CRS, on ground whose slope is known.

#include <numbers>

#include "geo/crs.hpp"
#include "geo/reprojection.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Hills some 2 km long, of up to 35 degrees, by longitude and latitude.
double smooth_height(MapPoint at) {
  return 1000 + 150 * std::sin(at.x * 200) * std::cos(at.y * 300) + 9000 * (at.y - 50);
}

struct Piece {
  std::string crs;
  GeoTransform transform;
  Size size;

  [[nodiscard]] Piece with_margin() const {
    return {crs, through(transform, {-1, 1, 0, -1, 0, 1}), {size.width + 2, size.height + 2}};
  }

  std::string write(const std::string& path) const {  // NOLINT(modernize-use-nodiscard)
    const Reprojection to_degrees(parse_crs(crs).get(), parse_crs("EPSG:4326").get());
    return write_dem(
        path,
        tabulate<double>(size,
                         [&](Index x, Index y) {
                           return smooth_height(
                               to_degrees
                                   .of_one(map_point(transform, static_cast<double>(x) + 0.5,
                                                     static_cast<double>(y) + 0.5))
                                   .value());
                         }),
        {.crs = crs, .transform = transform});
  }
};

struct MixedSet : ::testing::Test {
  void write(const std::vector<Piece>& all) {
    pieces = all;
    std::filesystem::create_directory(tiles);
    for (std::size_t k = 0; k < all.size(); ++k) all[k].write(tiles + Country::name(k));
  }

  // Against the same grid's own cells carried on beyond the tile.
  void expect_seamless(std::size_t k, const Rect& cells) {
    const Raster<float> ours = read_raster(out + Country::name(k));
    const Raster<float> wider = slope_of(pieces[k].with_margin().write(folder / "wider.tif")).cells;
    const Raster<float> alone = slope_of(tiles + Country::name(k)).cells;
    ASSERT_EQ(ours.size, pieces[k].size);
    float worst = 0;
    float worst_alone = 0;
    for (Index y = cells.y; y < cells.bottom(); ++y) {
      for (Index x = cells.x; x < cells.right(); ++x) {
        ASSERT_FALSE(std::isnan(ours.at(x, y)));
        worst = std::max(worst, std::abs(ours.at(x, y) - wider.at(x + 1, y + 1)));
        worst_alone = std::max(worst_alone, std::abs(alone.at(x, y) - wider.at(x + 1, y + 1)));
      }
    }
    EXPECT_LT(worst, 0.02) << k;
    EXPECT_GT(worst_alone, 0.1) << k;
  }

  void write_two_bands() {
    constexpr double second = 1 / 3600.0;
    write({{"EPSG:4326", {10, second, 0, 50, 0, -second}, {90, 60}},
           {"EPSG:4326", {10, 1.5 * second, 0, 50 + 60 * second, 0, -second}, {60, 60}}});
  }

  Folder folder;
  std::string tiles = folder / "tiles/";
  std::string out = folder / "out/";
  std::vector<Piece> pieces;
};

TEST_F(MixedSet, BandsOfLatitudeKeepTheirGridsAndHaveNoSeam) {
  write_two_bands();
  const Report report = slope_file(tiles, out, {.check = true});
  expect_seamless(0, {1, 0, 88, 59});
  expect_seamless(1, {1, 1, 58, 59});
  EXPECT_TRUE(report.check->passed());
  EXPECT_EQ(report.statistics.count, 90 * 60 + 60 * 60);
  EXPECT_EQ(answers_in(report), answers_in(stats(tiles)));
  EXPECT_THAT((std::set{read_raster(out + "slope_1.vrt").size.width,
                        read_raster(out + "slope_2.vrt").size.width}),
              ElementsAre(60, 90));
}

TEST_F(MixedSet, TwoUtmZonesCountTheirOverlapOnce) {
  // 12 E, 50 N is at (714984, 5542944) in zone 32, and (285016, 5542944) in zone 33.
  write({{"EPSG:32632", {713984, 10, 0, 5543444, 0, -10}, {120, 100}},
         {"EPSG:32633", {284816, 10, 0, 5543944, 0, -10}, {120, 200}}});
  const Options options{.questions = {.classes = {89}}};
  slope_file(tiles, out);
  const Report report = slope_file(tiles, folder / "classes/", options);
  expect_seamless(0, {100, 1, 20, 98});
  expect_seamless(1, {0, 60, 10, 80});
  // The 400 m by 1000 m that they share has sides that cross at the middle, so turning changes
  // nothing.
  EXPECT_NEAR(report.classes[0].area_m2, 1200 * 3000 - 400 * 1000, 5000);
  EXPECT_EQ(answers_in(report), answers_in(stats(tiles, options)));
}

TEST_F(MixedSet, TheFinerGridCountsSharedGround) {
  write({{"EPSG:32632", {600000, 30, 0, 5543000, 0, -30}, {40, 40}},
         {"EPSG:32632", {600300, 10, 0, 5542700, 0, -10}, {60, 30}}});
  slope_file(tiles, out);
  const Report report = stats(tiles, {.questions = {.classes = {89}}});
  EXPECT_EQ(report.statistics.count, 40 * 40 - 20 * 10 + 60 * 30);
  EXPECT_NEAR(report.classes[0].area_m2, 1200 * 1200, 1);
  EXPECT_TRUE(
      same_bits(read_raster(out + Country::name(0)), slope_of(tiles + Country::name(0)).cells));
}

TEST_F(MixedSet, ResumeRedoesATileWhoseUnlikeNeighbourChanged) {
  write_two_bands();
  const Options options{.output = {.resume = true}};
  const Report first = slope_file(tiles, out, options);
  const Report again = slope_file(tiles, out, options);
  EXPECT_EQ(again.tiles->kept, 2);
  EXPECT_EQ(answers_in(again), answers_in(first));
  write_dem(tiles + Country::name(1), hillside({60, 60}),
            {.type = GDT_Float64, .crs = "EPSG:4326", .transform = pieces[1].transform});
  EXPECT_EQ(slope_file(tiles, out, options).tiles->written, 2);
}

TEST_F(MixedSet, ZonesAndABoxSpanTheGrids) {
  write_two_bands();
  const std::string box = write_text(
      folder / "box.geojson",
      R"({"type":"Polygon","coordinates":[[[10.005,49.995],[10.01,49.995],[10.01,50.005],[10.005,50.005],[10.005,49.995]]]})");
  const Report of_zones = stats(tiles, {.questions = {.zones = box}});
  ASSERT_EQ(of_zones.zones.size(), 1U);
  EXPECT_EQ(of_zones.zones[0].statistics.count, 18 * 18 + 12 * 18);
  const Report of_box = stats(tiles, {.input = {.bbox = Bbox{10.005, 49.995, 10.01, 50.005}}});
  EXPECT_EQ(of_box.statistics.count, 18 * 18 + 12 * 18);
  EXPECT_EQ(of_box.statistics.mean, of_zones.zones[0].statistics.mean);

  // One that lies in a single grid can be a single file.
  EXPECT_EQ(slope_of(tiles, {.input = {.bbox = Bbox{10.005, 49.99, 10.01, 49.995}}}).cells.size,
            (Size{18, 18}));
  EXPECT_THAT(refusal_of(tiles, {.input = {.bbox = Bbox{10.005, 49.99, 10.01, 50}}}),
              HasSubstr("folder"));
}

TEST_F(MixedSet, OneMosaicIsRefusedWithAdvice) {
  write_two_bands();
  EXPECT_THAT(refusal_of(tiles), HasSubstr("folder"));
}

}  // namespace
}  // namespace clino::testing
