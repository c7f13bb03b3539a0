// The other products from file to file: on awkward grids, and several at once.

#include <cmath>

#include "core/reference/reference.hpp"
#include "core/text.hpp"
#include "geo/matrix.hpp"
#include "tests/support/command.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using ProductFiles = OnEachDevice;
CLINO_ON_EACH_DEVICE(ProductFiles);

Raster<float> product_of(const std::string& product, const std::string& dem, Options options) {
  const Folder folder;
  options.check = true;
  options.stencil.edges = Edges::extrapolate;
  EXPECT_TRUE(derive_file(product, dem, folder / "out.tif", options).check.value().passed());
  return read_raster(folder / "out.tif");
}

// Heights from metres east and north of the raster's corner, on the map.
template <class Surface>
std::string write_surface(const std::string& path, DemFile file, Surface height_at) {
  GeoTransform steps = *file.transform;
  steps[0] = steps[3] = 0;
  file.type = GDT_Float64;
  return write_dem(path,
                   tabulate<double>({40, 30},
                                    [&](Index x, Index y) {
                                      const MapPoint at = map_point(steps, static_cast<double>(x),
                                                                    static_cast<double>(y));
                                      return height_at(at.x, at.y);
                                    }),
                   file);
}

TEST_P(ProductFiles, AreRightOnOblongSouthUpRotatedAndShearedGrids) {
  const Folder folder;
  for (const GeoTransform& grid : {GeoTransform{5e5, 2, 0, 5e6, 0, -7},
                                   {5e5, 3, 0, 5e6, 0, 3},
                                   {5e5, -3, 0, 5e6, 0, -3},
                                   {5e5, 4, 3, 5e6, 3, -4},
                                   {5e5, 4, 2, 5e6, 0, -5}}) {
    SCOPED_TRACE(fmt::format("{} {} {}", grid[1], grid[2], grid[5]));
    const std::string plane =
        write_surface(folder / "plane.tif", {.transform = grid},
                      [](double e, double n) { return (e - n) / std::sqrt(2); });
    EXPECT_TRUE(all_near(product_of("aspect", plane, on_device()), 315, 1e-4));
    EXPECT_TRUE(all_near(product_of("hillshade", plane, on_device()), 255, 0));
    const std::string dome =
        write_surface(folder / "dome.tif", {.transform = grid, .unit = "cm"},
                      [](double e, double n) { return -(e * e + 2 * n * n + e * n); });
    EXPECT_TRUE(all_near(product_of("curvature", dome, on_device()), 6, 1e-2, 1));
  }
}

TEST_P(ProductFiles, TrueNorthDiffersByTheGridsConvergence) {
  const Folder folder;
  const Options true_north = on_device({.stencil = {.north = North::true_north}});
  const auto falls_north = [](double /*east*/, double north) { return -north; };
  // 9 E is the zone's middle; this is 60 N, 12 E, where grid north is atan(tan 3 sin 60) east.
  const std::string utm = write_surface(
      folder / "utm.tif", {.transform = {{667295, 1, 0, 6655205, 0, -1}}}, falls_north);
  const double convergence = degrees_of(tangent_of(3) * std::sqrt(3) / 2);
  EXPECT_TRUE(all_near(product_of("aspect", utm, on_device()), 0, 0));
  EXPECT_TRUE(all_near(product_of("aspect", utm, true_north), convergence, 0.002));
  EXPECT_TRUE(all_near(product_of("slope", utm, true_north), 45, 1e-4))
      << "distances stay the map's";

  // On the x axis of a north polar map, the pole is to the left.
  const std::string polar =
      write_surface(folder / "polar.tif",
                    {.crs = "EPSG:3413", .transform = {{1e6, 1, 0, 15, 0, -1}}}, falls_north);
  EXPECT_TRUE(all_near(product_of("aspect", polar, true_north), 90, 0.01));
  EXPECT_THAT(refusal_of(write_dem(folder / "bare.tif", hillside(), {.crs = ""}), true_north),
              HasSubstr("--north true"));
}

TEST(ProductFile, IndicesAreInTheHeightsUnitAndNeedNoDistances) {
  const Folder folder;
  const auto pack = [](GDALDatasetH dataset) {
    GDALSetRasterScale(GDALGetRasterBand(dataset, 1), 0.1);
  };
  const std::string dem =
      write_dem(folder / "dem.tif", tabulate<double>({9, 9}, [](Index x, Index) { return 20 * x; }),
                {.type = GDT_Int16, .transform = std::nullopt, .unit = "ft", .finish = pack});
  EXPECT_EQ(derive_file("roughness", dem, folder / "out.tif").unit, "ft");
  EXPECT_FLOAT_EQ(read_raster(folder / "out.tif").at(4, 4), 4);
  EXPECT_THROW(derive_file("tpi", dem, folder / "tpi.tif",
                           {.output = {.also = {{"aspect", folder / "a.tif"}}}}),
               InputError);
}

TEST(ProductFile, OverviewsOfAspectDoNotAverageAcrossNorth) {
  const Folder folder;
  // Falls north, a little to either side by turns.
  const auto heights =
      tabulate<double>({1100, 600}, [](Index x, Index y) { return 10 * y + (x + 1) / 2 % 2; });
  const std::string dem = write_dem(folder / "dem.tif", heights);
  for (const char* codec : {"COMPRESS=DEFLATE", "COMPRESS=LZMA"}) {  // ours, and GDAL's writer
    derive_file("aspect", dem, folder / "out.tif",
                {.stencil = {.edges = Edges::extrapolate}, .output = {"COG", {codec}, {}, true}});
    const Dataset cog = open_file(folder / "out.tif");
    for (const int level : {0, 1}) {
      const Raster<float> overview =
          read_band(GDALGetOverview(GDALGetRasterBand(cog.get(), 1), level));
      for (const float aspect : overview.cells)
        ASSERT_TRUE(aspect >= 0 && aspect < 360 && std::abs(aspect - 180) > 174) << aspect;
    }
  }
}

TEST_P(ProductFiles, AlsoGivesTheFilesOfSeparateRuns) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({1100, 530}));
  Options options = on_device(
      {.output = {.creation_options = {"COMPRESS=DEFLATE", "PREDICTOR=3"}}, .check = true});
  for (const std::string& product : products_without_rays()) {
    if (product != "slope") options.output.also.push_back({product, folder / product});
  }
  EXPECT_TRUE(slope_file(dem, folder / "slope", options).check.value().passed());
  for (const std::string& product : products_without_rays()) {
    const char* predictor = product == "hillshade" ? "PREDICTOR=2" : "PREDICTOR=3";
    derive_file(product, dem, folder / "alone",
                on_device({.output = {"", {"COMPRESS=DEFLATE", predictor}, {}, true}}));
    EXPECT_TRUE(same_bits(read_raster(folder / product), read_raster(folder / "alone"))) << product;
    const auto stated = [](const std::string& path) {
      const Dataset file = open_file(path);
      return std::pair(metadata_of(file.get()), metadata_of(GDALGetRasterBand(file.get(), 1)));
    };
    EXPECT_EQ(stated(folder / product), stated(folder / "alone"));
  }
  const Raster<float> shade =
      compute(Device::cpu, rough_ground({1100, 530}),
              {.metric = {.uniform = north_up_metric(10, 10)}, .product = "hillshade"});
  EXPECT_TRUE(all_near(
      read_raster(folder / "hillshade"), [&](Index x, Index y) { return shade.at(x, y); }, 0.51));
}

TEST(AlsoOption, OutputsAppearTogetherOrNotAtAll) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({600, 400}));
  write_text(folder / "slope.tif", "old");
  Options options{
      .output = {.overwrite = true,
                 .also = {{"aspect", folder / "aspect.tif"}, {"tri", folder / "tri.tif"}}}};
  options.progress = [&](double done) {  // the last place is taken at the last moment
    if (done == 1) std::filesystem::create_directory(folder / "tri.tif");
    return true;
  };
  EXPECT_THROW(slope_file(dem, folder / "slope.tif", options), OutputError);
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif", "slope.tif", "tri.tif"));
  EXPECT_EQ(read_bytes(folder / "slope.tif"), "old");
}

TEST(ProductCommand, TakesEachProductsOwnOptionsAndNoOthers) {
  const Folder folder;
  write_dem(folder / "dem.tif", hillside());
  const auto run = [&](const std::string& line) { return run_in(folder, line + " --overwrite"); };
  EXPECT_EQ(run("slope dem.tif s.tif --also hillshade=h.png --also TPI=t.tif --altitude 90 --co "
                "TILED=YES")
                .status,
            0);
  EXPECT_EQ(read_raster(folder / "h.png").at(5, 5), std::round(1 + 254 * std::sqrt(3) / 2));
  for (const auto& [line, complaint] :
       {std::pair{"aspect dem.tif a.tif --units percent", "is for slope"},
        {"slope dem.tif a.tif --azimuth 3", "is for hillshade"},
        {"hillshade dem.tif a.tif --altitude 91", "0 to 90"},
        {"slope dem.tif a.tif --also aspect", "PRODUCT=FILE"},
        {"slope dem.tif a.tif --also slope=b.tif", "already"},
        {"slope dem.tif a.tif --also tri=./a.tif", "two outputs"},
        {"slope dem.tif a.tif '--also=gdaldem igor=b.tif'", "not a product"}}) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
  EXPECT_THAT(run("slope dem.tif a.tif --also tri=dem.tif").err, HasSubstr("a file of the input"));
  EXPECT_THAT(run_clino({"curvature", "--help"}).out, HasSubstr("total|profile|plan"));
}

}  // namespace
}  // namespace clino::testing
