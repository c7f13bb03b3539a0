#include <cmath>

#include "io/colour.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using Previews = OnEachDevice;
CLINO_ON_EACH_DEVICE(Previews);

constexpr Index legend_height = 150;

struct Picture {
  explicit Picture(const std::string& path) {
    const Dataset dataset = open_file(path);
    for (int k = 0; k < 4; ++k) bands.at(k) = read_band(GDALGetRasterBand(dataset.get(), k + 1));
    map = {bands[0].size.width, bands[0].size.height - legend_height};
  }

  // Red, green, blue or alpha, at these shares of the way across and down the map.
  [[nodiscard]] float at(int band, double across, double down) const {
    return bands.at(band).at(static_cast<Index>(across * static_cast<double>(map.width)),
                             static_cast<Index>(down * static_cast<double>(map.height)));
  }

  std::array<Raster<float>, 4> bands;
  Size map;
};

// Void in its first corner, flat in its first rows and steep in its last.
Raster<double> marked_ground(Size size) {
  return tabulate<double>(size, [&](Index x, Index y) {
    if (x < size.width / 4 && y < size.height / 4) return double{NAN};
    return 500.0 * static_cast<double>(std::max<Index>(y - size.height / 2, 0));
  });
}

Picture picture_of(const Raster<double>& heights, const DemFile& file, Options options = {}) {
  const Folder folder;
  options.output.preview = folder / "map.png";
  stats(write_dem(folder / "dem.tif", heights, file), options);
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("dem.tif", "map.png"));
  return Picture(folder / "map.png");
}

TEST_P(Previews, ShowClassesWhereTheyAreAndVoidsClear) {
  const Picture picture =
      picture_of(marked_ground({400, 100}), {}, on_device({.questions = {{30}}}));
  EXPECT_EQ(picture.map, (Size{1600, 400}));
  EXPECT_EQ(picture.at(3, 0.1, 0.1), 0);
  EXPECT_EQ(picture.at(3, 0.5, 0.1), 255);
  EXPECT_NEAR(picture.at(1, 0.5, 0.2), class_colour(0, 2)[1], 30);
  EXPECT_NEAR(picture.at(2, 0.5, 0.8) / picture.at(1, 0.5, 0.8),
              1.0 * class_colour(1, 2)[2] / class_colour(1, 2)[1], 0.1);
  const std::vector<float>& red = picture.bands[0].cells;
  EXPECT_GT(std::count_if(red.end() - 40 * 1600, red.end(), [](float v) { return v < 100; }), 200)
      << "the legend has labels";
}

TEST(Preview, HasTheGroundsProportionsAndNorthUp) {
  // At 60 degrees north, a degree of longitude is half a degree of latitude.
  const Picture lat_lon =
      picture_of(marked_ground({400, 100}),
                 {.crs = "EPSG:4326", .transform = {{10, 1e-3, 0, 60.05, 0, -1e-3}}});
  EXPECT_NEAR(lat_lon.map.height, 1600 * 111412.0 / (4 * 55800), 2);

  const Picture south_up =
      picture_of(marked_ground({400, 100}), {.transform = {{500000, 10, 0, 5100000, 0, 10}}});
  EXPECT_EQ(south_up.at(3, 0.1, 0.9), 0);
  EXPECT_EQ(south_up.at(3, 0.1, 0.1), 255);
  EXPECT_LT(south_up.at(1, 0.5, 0.2), south_up.at(1, 0.5, 0.8)) << "steep ground is darker";

  const Picture turned =
      picture_of(hillside({100, 100}), {.transform = {{500000, 7, 7, 5100000, 7, -7}}});
  EXPECT_EQ(turned.at(3, 0.1, 0.1), 0);
  EXPECT_EQ(turned.at(3, 0.5, 0.05), 255);
}

TEST(Preview, DoesNotDependOnTheWindows) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({5000, 300}));
  slope_file(dem, folder / "a.tif", {.output = {.preview = folder / "a.png"}});
  slope_file(dem, folder / "b.tif",
             {.output = {.creation_options = {"BLOCKXSIZE=48", "BLOCKYSIZE=80"},
                         .preview = folder / "b.png"}});
  EXPECT_TRUE(read_bytes(folder / "a.png") == read_bytes(folder / "b.png"));
}

TEST(Preview, IsDrawnOfAnyProductAndAnyShape) {
  const Folder folder;
  const Options options{
      .stencil = {.light = {.altitude = 5}, .horizon = {.radius = Radius{5}, .date = "2027-12-21"}},
      .output = {.overwrite = true, .preview = folder / "map.png"}};
  for (const ProductName& product : products()) {
    derive_file(product.name, write_dem(folder / "dem.tif", rough_ground({200, 20})),
                folder / "out.tif", options);
    const std::vector<float> red = Picture(folder / "map.png").bands[0].cells;
    EXPECT_GT(std::set(red.begin(), red.begin() + 1600 * 100).size(), 10U) << product.name;
  }
  for (const Size size : {Size{1, 1}, {1, 5000}, {9000, 1}}) {
    slope_file(write_dem(folder / "dem.tif", Raster<double>(size, NAN)), folder / "out.tif",
               options);
    EXPECT_EQ(Picture(folder / "map.png").at(3, 0.5, 0.5), 0);
  }
}

}  // namespace
}  // namespace clino::testing
