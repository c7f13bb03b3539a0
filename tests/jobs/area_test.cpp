// --bbox and --clip, against the same cells of the whole job.

#include <random>

#include "tests/support/command.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using Areas = OnEachDevice;
CLINO_ON_EACH_DEVICE(Areas);

constexpr GeoTransform usual_place{500000, 10, 0, 5100000, 0, -10};

// It reaches a third of the way into the cells of its rim.
Bbox box_within(const Rect& cells, const GeoTransform& place = usual_place) {
  const auto at = [&](Index x, Index y, double inwards) {
    return map_point(place, static_cast<double>(x) + inwards, static_cast<double>(y) + inwards);
  };
  const MapPoint first = at(cells.x, cells.y, 0.33);
  const MapPoint last = at(cells.right(), cells.bottom(), -0.33);
  return {first.x, last.y, last.x, first.y};
}

Raster<float> cut_from(const Raster<float>& all, const Rect& cells) {
  return tabulate<float>(cells.size(), [&](Index x, Index y) {
    return all.at((cells.x + x + all.size.width) % all.size.width, cells.y + y);
  });
}

std::int64_t values_in(const Raster<float>& raster) {
  return std::ranges::count_if(raster.cells, [](float cell) { return !std::isnan(cell); });
}

GeoTransform transform_in(const std::string& path) {
  GeoTransform transform{};
  EXPECT_EQ(GDALGetGeoTransform(open_file(path).get(), transform.data()), CE_None);
  return transform;
}

// A diamond about the corner of cell (x, y), with a square hole.
struct Diamond {
  double x;
  double y;
  double radius;

  [[nodiscard]] bool has_centre_of(Index column, Index row) const {
    const double across = std::abs(static_cast<double>(column) + 0.5 - x);
    const double down = std::abs(static_cast<double>(row) + 0.5 - y);
    return across + down < radius && std::max(across, down) > 3;
  }

  [[nodiscard]] std::string write(const std::string& path) const {
    const auto ring = [&](const std::vector<MapPoint>& corners) {
      std::vector<std::string> points;
      for (std::size_t k = 0; k <= corners.size(); ++k) {
        const MapPoint point = map_point(usual_place, x + corners[k % 4].x, y + corners[k % 4].y);
        points.push_back(fmt::format("[{},{}]", point.x, point.y));
      }
      return fmt::format("[{}]", joined(points));
    };
    return write_text(
        path, fmt::format(R"({{"type":"Polygon","coordinates":[{},{}],)"
                          R"("crs":{{"type":"name","properties":{{"name":"EPSG:32632"}}}}}})",
                          ring({{-radius, 0}, {0, radius}, {radius, 0}, {0, -radius}}),
                          ring({{-3, -3}, {3, -3}, {3, 3}, {-3, 3}})));
  }

  [[nodiscard]] Raster<float> cut_from(const Raster<float>& all, const Rect& cells) const {
    return tabulate<float>(cells.size(), [&](Index column, Index row) {
      return has_centre_of(cells.x + column, cells.y + row)
                 ? all.at(cells.x + column, cells.y + row)
                 : NAN;
    });
  }
};

TEST_P(Areas, RandomBoxesHaveTheWholeJobsBits) {
  const Folder folder;
  const Size size{900, 700};
  const Raster<double> heights = rough_ground(size);
  const std::vector<DemFile> files{{},
                                   {.options = {"TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=3"}},
                                   {.crs = "EPSG:4326",
                                    .transform = {{7, 0.001, 0, 60, 0, -0.001}},
                                    .options = {"COMPRESS=DEFLATE"}},
                                   {.crs = "EPSG:3413",
                                    .transform = {{-3e5, 1000, 0, 3e5, 0, -1000}},
                                    .options = {"TILED=YES"}}};
  const std::vector<std::string> products = products_without_rays();
  std::mt19937 random(17);
  const auto below = [&](Index end) { return static_cast<Index>(random() % end); };
  for (std::size_t round = 0; round < 16; ++round) {
    const DemFile& file = files[round % files.size()];
    const std::string dem = write_dem(folder / "dem.tif", heights, file);
    const std::string product = round % 3 == 0 ? "slope" : products[below(std::ssize(products))];
    Options options =
        on_device({.output = {.creation_options = {"COMPRESS=DEFLATE"}, .overwrite = true}});
    if (round % 6 == 0) options.stencil.over = Over{31, 21};
    derive_file(product, dem, folder / "whole.tif", options);

    const Index x = round % 5 == 0 ? 0 : below(size.width);
    const Index y = below(size.height);
    const Rect cells{x, y, 1 + below(size.width - x),
                     round % 7 == 0 ? size.height - y : 1 + below(size.height - y)};
    options.input.bbox = box_within(cells, *file.transform);
    options.check = round % 2 == 0;
    const Report report = derive_file(product, dem, folder / "part.tif", options);
    const Raster<float> expected = cut_from(read_raster(folder / "whole.tif"), cells);
    EXPECT_TRUE(same_bits(read_raster(folder / "part.tif"), expected)) << round;
    EXPECT_EQ(report.statistics.count, values_in(expected)) << round;
    EXPECT_TRUE(!options.check || report.check->passed()) << round;
    const MapPoint corner =
        map_point(*file.transform, static_cast<double>(x), static_cast<double>(y));
    EXPECT_NEAR(transform_in(folder / "part.tif")[0], corner.x, 1e-9);
    EXPECT_NEAR(transform_in(folder / "part.tif")[3], corner.y, 1e-9);
  }
}

TEST_P(Areas, AClipKeepsTheCellsWhoseCentresAreInside) {
  const Country country({1500, 1200}, Country::grid(3, 3, {500, 400}),
                        {.options = {"TILED=YES", "COMPRESS=DEFLATE"}});
  const Diamond diamond{700, 600, 560.25};
  const Raster<float> all = slope_of(country.whole_dem).cells;
  const Raster<float> expected = diamond.cut_from(all, {139, 39, 1122, 1122});
  Options options =
      on_device({.output = {.creation_options = {"COMPRESS=DEFLATE"}, .overwrite = true}});
  options.input.clip = diamond.write(country.folder / "clip.geojson");
  for (const std::string& input : {country.whole_dem, country.tiles}) {
    for (const bool check : {false, true}) {
      options.check = check;
      const Report report = slope_file(input, country.folder / "part.tif", options);
      EXPECT_TRUE(same_bits(read_raster(country.folder / "part.tif"), expected)) << input;
      EXPECT_EQ(report.statistics.count, values_in(expected));
      EXPECT_TRUE(!check || report.check->passed());
    }
  }
  const Report of_folder = slope_file(country.tiles, country.out, options);
  EXPECT_TRUE(same_bits(read_raster(country.out + "slope.vrt"), expected));
  options.output = {};
  EXPECT_EQ(answers_in(of_folder), answers_in(stats(country.whole_dem, options)));

  options.input.bbox = box_within({0, 0, 700, 600});
  EXPECT_EQ(stats(country.tiles, options).statistics.count,
            values_in(diamond.cut_from(all, {0, 0, 700, 600})));
}

TEST(Area, ABoxCrosses180Degrees) {
  for (const double west : {-180.0, 0.0}) {
    const DemFile file{.crs = "EPSG:4326", .transform = {{west, 2.5, 0, 75, 0, -2.5}}};
    const Country world({144, 60}, Country::grid(6, 3, {24, 20}), file);
    Options options{.input = {.bbox = west < 0 ? Bbox{170, 0, -165, 50} : Bbox{-10, 0, 15, 50}}};
    const Raster<float> expected = cut_from(slope_of(world.whole_dem).cells, {-4, 10, 10, 20});
    for (const std::string& input : {world.whole_dem, world.tiles}) {
      EXPECT_TRUE(same_bits(slope_of(input, options).cells, expected)) << west << input;
    }
    const Report report = slope_file(world.tiles, world.out, options);
    EXPECT_EQ(report.tiles->written, 4);
    EXPECT_TRUE(same_bits(read_raster(world.out + "slope.vrt"), expected));
    EXPECT_EQ(transform_in(world.out + "slope.vrt")[0], options.input.bbox->x_min);

    options.questions.zones = write_text(
        world.folder / "north.geojson",
        R"({"type":"Polygon","coordinates":[[[-180,25],[180,25],[180,60],[-180,60],[-180,25]]]})");
    for (const std::string& input : {world.whole_dem, world.tiles})
      EXPECT_EQ(stats(input, options).zones.at(0).statistics.count,
                values_in(cut_from(expected, {0, 0, 10, 10})));
  }
}

TEST(Area, ABoxInAnotherCrsIsCovered) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside({400, 400}));
  // By gdaltransform, it runs from (500773.8, 5096269.7) to (501548.1, 5098492.0).
  const Report report =
      slope_file(dem, folder / "o.tif",
                 {.input = {.bbox = Bbox{9.01, 46.02, 9.02, 46.04}, .bbox_crs = "EPSG:4326"}});
  EXPECT_EQ(transform_in(folder / "o.tif"), (GeoTransform{500770, 10, 0, 5098500, 0, -10}));
  EXPECT_EQ(std::pair(report.width, report.height), (std::pair<Index, Index>(78, 224)));
}

TEST(Area, OnlyTheTilesThatItNeedsAreRead) {
  const Country country({400, 100}, Country::grid(4, 1, {100, 100}));
  const Options options{.input = {.bbox = box_within({10, 10, 90, 50})},
                        .output = {.resume = true}};
  const std::string far = country.tiles + Country::name(3);
  std::filesystem::resize_file(far, std::filesystem::file_size(far) / 2);
  EXPECT_EQ(slope_file(country.tiles, country.out, options).tiles->written, 1);
  EXPECT_TRUE(same_bits(read_raster(country.out + Country::name(0)),
                        cut_from(slope_of(country.whole_dem).cells, {10, 10, 90, 50})));

  // A tile that was cut is not kept for another area.
  EXPECT_EQ(slope_file(country.tiles, country.out, options).tiles->kept, 1);
  Options wider = options;
  wider.input.bbox = box_within({0, 0, 150, 100});
  EXPECT_EQ(slope_file(country.tiles, country.out, wider).tiles->written, 2);
  wider.input.bbox = box_within({0, 0, 170, 100});
  EXPECT_EQ(slope_file(country.tiles, country.out, wider).tiles->kept, 1);
}

TEST(Area, OneThatCannotWorkIsRefused) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside());
  EXPECT_THAT(refusal_of(dem, {.input = {.bbox = Bbox{9, 46, 10, 47}}}),
              AllOf(HasSubstr("9,46,10,47"), HasSubstr("500000,5099880,500120,5100000"),
                    HasSubstr("--bbox-crs")));
  const std::string clip = Diamond{100, 100, 10}.write(folder / "clip.geojson");
  EXPECT_THAT(refusal_of(dem, {.input = {.clip = clip}}),
              HasSubstr("500900,5098900,501100,5099100"));
  for (const char* words : {"--bbox 1,2,3", "--bbox 3,2,1,4", "--bbox 1,4,3,2", "--bbox 1,2,3,nan",
                            "--bbox-crs EPSG:4326", "--bbox 1,2,3,4 --bbox-crs nowhere"}) {
    const Outcome outcome = run_in(folder, fmt::format("slope dem.tif o.tif {}", words));
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr("--bbox")) << words;
  }
  const std::string near = Diamond{6, 6, 10}.write(folder / "clip.geojson");
  EXPECT_THAT(
      run_in(folder, "slope dem.tif clip.geojson --format GTiff --clip clip.geojson --overwrite")
          .err,
      HasSubstr("input"));
  EXPECT_THAT(read_bytes(near), HasSubstr("Polygon"));
  EXPECT_THAT(folder.names(), ElementsAre("clip.geojson", "dem.tif"));
}

}  // namespace
}  // namespace clino::testing
