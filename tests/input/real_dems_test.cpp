// Real DEMs against a slope worked out here from GDAL's cells and textbook distances.

#include <cmath>
#include <numbers>

#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using ::testing::HasSubstr;

// Horn, summed first as the textbooks have it, in double. NaN beside a void.
// The lengths of a degree on WGS 84 are the usual cosine series, good to a few centimetres.
Raster<double> textbook_slope(const std::string& path, bool in_degrees) {
  const Dataset dataset = open_file(path);
  GeoTransform t{};
  EXPECT_EQ(GDALGetGeoTransform(dataset.get(), t.data()), CE_None);
  const Raster<float> dem = read_raster(path);
  Raster<double> slope(dem.size, NAN);
  for (Index y = 1; y < dem.size.height - 1; ++y) {
    const double phi = (t[3] + (static_cast<double>(y) + 0.5) * t[5]) * std::numbers::pi / 180;
    const double dx = t[1] * (in_degrees ? 111412.84 * std::cos(phi) - 93.5 * std::cos(3 * phi) +
                                               0.118 * std::cos(5 * phi)
                                         : 1);
    const double dy =
        t[5] *
        (in_degrees ? 111132.92 - 559.82 * std::cos(2 * phi) + 1.175 * std::cos(4 * phi) : 1);
    for (Index x = 1; x < dem.size.width - 1; ++x) {
      const auto z = [&](Index i, Index j) -> double { return dem.at(x + i, y + j); };
      const double p =
          ((z(1, -1) + 2 * z(1, 0) + z(1, 1)) - (z(-1, -1) + 2 * z(-1, 0) + z(-1, 1))) / (8 * dx);
      const double q =
          ((z(-1, 1) + 2 * z(0, 1) + z(1, 1)) - (z(-1, -1) + 2 * z(0, -1) + z(1, -1))) / (8 * dy);
      slope.at(x, y) = degrees_of(std::sqrt(p * p + q * q)) + 0 * z(0, 0);
    }
  }
  return slope;
}

// GDAL reads a text grid's decimals as Float32 unless told otherwise, hence the looser tolerance.
void expect_textbook_slope(const std::string& path, bool in_degrees, Device device) {
  SCOPED_TRACE(path);
  const Slope slope =
      slope_of(path, {.stencil = {.voids = Voids::propagate}, .execution = {.device = device}});
  const Raster<double> expected = textbook_slope(path, in_degrees);
  EXPECT_TRUE(all_near(
      slope.cells, [&](Index x, Index y) { return expected.at(x, y); },
      path.ends_with(".asc") ? 5e-3 : 1e-4, 1));
  EXPECT_EQ(slope.report.distance, in_degrees ? Distance::ground : Distance::map);
  EXPECT_TRUE(
      same_bits(slope_of(path, {.execution = {.device = device}}).cells,
                slope_of(path, {.execution = {.device = Device::cpu, .threads = 1}}).cells));
}

using SampleRasters = OnEachDevice;
CLINO_ON_EACH_DEVICE(SampleRasters);

TEST_P(SampleRasters, Jacksboro) {
  expect_textbook_slope(source_dir() / "data/jacksboro.tif", true, GetParam());
}

TEST_P(SampleRasters, ConeAndEsriExample) {
  expect_textbook_slope(source_dir() / "data/cone.tif", false, GetParam());
  EXPECT_NEAR(slope_of(source_dir() / "data/cone.tif", on_device()).cells.at(150, 100), 30, 0.005);
  EXPECT_NEAR(slope_of(source_dir() / "data/esri_example.asc", on_device()).cells.at(1, 1),
              75.25762, 1e-4);
}

class RealDems : public OnEachDevice {
 protected:
  void SetUp() override {
    if (std::getenv("CLINO_TEST_DEMS") == nullptr) GTEST_SKIP() << "CLINO_TEST_DEMS is not set";
    OnEachDevice::SetUp();
  }

  static std::string dem(const std::string& name) {
    return text_of(std::getenv("CLINO_TEST_DEMS")) + "/" + name;
  }
};

CLINO_ON_EACH_DEVICE(RealDems);

TEST_P(RealDems, Projected) {
  for (const char* name : {"lidar_1m_slovenia.tif", "oso_lidar_stateplane_ft.tif",
                           "SainteHelens.dem", "hugo_site.asc", "arcgis_dem.tif"}) {
    expect_textbook_slope(dem(name), false, GetParam());
  }
  EXPECT_THAT(slope_of(dem("oso_lidar_stateplane_ft.tif")).report.warnings,
              ::testing::ElementsAre(HasSubstr("--z-unit")));
}

// GRASS 8.4's r.param.scale, whose means are of whole windows.
TEST_P(RealDems, OverADistanceAsGrassHasIt) {
  for (const auto& [cells, slopes] :
       {std::pair{9, std::array{1.24315, 6.08299, 17.30757, 6.25657}},
        std::pair{31, std::array{0.41639, 5.67525, 16.87922, 5.67180}}}) {
    const Slope slope =
        slope_of(dem("lidar_1m_slovenia.tif"),
                 on_device({.stencil = {.edges = Edges::nodata, .over = Over{cells, cells}}}));
    EXPECT_NEAR(slope.cells.at(500, 500), slopes[0], 2e-5);
    EXPECT_NEAR(slope.cells.at(830, 120), slopes[1], 2e-5);
    EXPECT_NEAR(slope.cells.at(690, 300), slopes[2], 2e-5);
    EXPECT_NEAR(slope.report.statistics.mean, slopes[3], 2e-5);
  }
}

TEST_P(RealDems, LatLon) {
  for (const char* name : {"N00E010.hgt", "N00E011.hgt.zip", "n43.dt0", "glo30_fairbanks_65N.tif",
                           "glo30_la_ne.tif", "glo30_la_nw.tif", "glo30_la_se.tif",
                           "glo30_la_sw.tif", "west_bijou_escarpment_snippet.asc"}) {
    expect_textbook_slope(dem(name), true, GetParam());
  }
}

TEST_P(RealDems, NetcdfInDegreesWithoutACrs) {
  register_drivers();
  if (GDALGetDriverByName("netCDF") == nullptr) GTEST_SKIP() << "this GDAL has no netCDF driver";
  expect_textbook_slope(dem("etopo5_bermuda.nc"), true, GetParam());
  EXPECT_THAT(slope_of(dem("etopo5_bermuda.nc")).report.warnings,
              ::testing::ElementsAre(HasSubstr("WGS 84")));
}

TEST_P(RealDems, AgreesWithArcGis) {
  const Raster<float> published = read_raster(dem("arcgis_slope_deg.tif"));
  EXPECT_TRUE(all_near(
      slope_of(dem("arcgis_dem.tif"), on_device()).cells,
      [&](Index x, Index y) { return published.at(x, y); }, 1e-3, 1));
}

TEST_P(RealDems, TerrariumTile) {
  const std::string png = dem("terrarium.png");
  EXPECT_THAT(refusal_of(png), HasSubstr("--rgb"));
  EXPECT_THAT(refusal_of(png, {.input = {.rgb = Rgb::terrarium}}), HasSubstr("--cell-size"));
  const Dataset image = open_file(png);
  const auto band = [&](int number) { return read_band(GDALGetRasterBand(image.get(), number)); };
  const std::array rgb{band(1), band(2), band(3)};
  const auto heights = tabulate<double>(rgb[0].size, [&](Index x, Index y) {
    return rgb[0].at(x, y) * 256.0 + rgb[1].at(x, y) + rgb[2].at(x, y) / 256.0 - 32768;
  });
  const Folder folder;
  const Raster<double> expected =
      textbook_slope(write_dem(folder / "unpacked.tif", heights), false);
  EXPECT_TRUE(all_near(
      slope_of(png, on_device({.input = {.cell_size = CellSize{10, 10}, .rgb = Rgb::terrarium}}))
          .cells,
      [&](Index x, Index y) { return expected.at(x, y); }, 1e-4, 1));
}

}  // namespace
}  // namespace clino::testing
