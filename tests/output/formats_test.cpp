// What is written is what was computed, in any format, or nothing is written.

#include <ranges>

#include "core/text.hpp"
#include "geo/matrix.hpp"
#include "tests/support/command.hpp"
#include "tests/support/compute.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

GeoTransform transform_of_file(const std::string& path) {
  GeoTransform transform{};
  EXPECT_EQ(GDALGetGeoTransform(open_file(path).get(), transform.data()), CE_None);
  return transform;
}

TEST(Formats, EachCellIsFoundAtItsPlaceOrTheFormatIsRefused) {
  const Folder source;
  int written = 0;
  for (const GeoTransform& transform : {GeoTransform{500000, 10, 0, 5100000, 0, -10},
                                        {500000, 10, 0, 5100000, 0, 10},
                                        {500000, 8, 6, 5100000, 6, -8}}) {
    const std::string dem =
        write_dem(source / "dem.tif", rough_ground({41, 30}), {.transform = transform});
    const Raster<float> right = slope_of(dem).cells;
    for (const std::string name : {"o.nc", "o.asc", "o.rst", "o.bil", "o.img", "o.gpkg", "o.sdat",
                                   "o.zarr", "o.cog", "o.ers", "o.pix"}) {
      if (name == "o.nc" && !has_driver("netCDF")) continue;
      SCOPED_TRACE(fmt::format("{}, rows of {}", name, transform[5]));
      const Folder folder;
      try {
        slope_file(dem, folder / name, {});
      } catch (const OutputError& error) {
        EXPECT_NE(transform[5], -10) << error.what();
        EXPECT_TRUE(folder.names().empty());
        continue;
      }
      ++written;
      const GeoTransform found = transform_of_file(folder / name);
      const auto at_its_place = [&](Index x, Index y) {
        const MapPoint cell = cell_point(transform, map_point(found, static_cast<double>(x) + 0.5,
                                                              static_cast<double>(y) + 0.5));
        const Rect one{std::lround(cell.x - 0.5), std::lround(cell.y - 0.5), 1, 1};
        return intersection(one, whole(right.size)).empty() ? -1 : right.at(one.x, one.y);
      };
      EXPECT_TRUE(all_near(read_raster(folder / name), at_its_place, 0));
    }
  }
  EXPECT_GE(written, 16);
}

TEST(Formats, HalfFloatsKeepTheirVoids) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({60, 40}));
  const Raster<float> right = slope_of(dem).cells;
  const Outcome outcome = run_in(folder, "slope dem.tif o.tif --co NBITS=16");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(all_near(
      read_raster(folder / "o.tif"), [&](Index x, Index y) { return right.at(x, y); }, 0.04));
}

TEST(Formats, ATilingSchemeDoesNotBlendDirections) {
  const Folder folder;
  write_dem(folder / "dem.tif", rough_ground({200, 150}));
  const Outcome outcome =
      run_in(folder, "aspect dem.tif o.tif --format COG --co TILING_SCHEME=GoogleMapsCompatible");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<float> cells = read_raster(folder / "o.tif").cells;
  EXPECT_GT(std::ranges::count_if(cells, [](float value) { return value > 0; }), 10'000);
  EXPECT_EQ(std::ranges::count_if(cells, [](float value) { return value < 0 || value > 360; }), 0);
}

TEST(Formats, MbTilesKeepEachClassesShare) {
  const Folder folder;
  write_dem(folder / "dem.tif", rough_ground({300, 300}));
  const auto share_of_rarest = [&](const std::string& name) {
    const Outcome outcome = run_in(folder, "slope dem.tif --classes 1,2 " + name);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const Dataset image =
        open_file(translate(folder / name, folder / (name + ".vrt"),
                            name == "o.tif" ? std::vector<std::string>{"-expand", "rgba"}
                                            : std::vector<std::string>{}));
    const Raster<float> green = read_band(GDALGetRasterBand(image.get(), 2));
    const Raster<float> alpha = read_band(GDALGetRasterBand(image.get(), 4));
    std::map<float, double> counts;
    double all = 0;
    for (std::size_t k = 0; k < green.cells.size(); ++k) {
      if (alpha.cells[k] > 0) ++counts[green.cells[k]], ++all;
    }
    EXPECT_EQ(counts.size(), 3U);
    return std::ranges::min(counts | std::views::values) / all;
  };
  EXPECT_NEAR(share_of_rarest("o.mbtiles") / share_of_rarest("o.tif"), 1, 0.05);
}

// TPI is linear in height, so that of a cubic is a ramp, and an overview's cell says where it lies.
TEST(Formats, OverviewsOfAnOddWidthDoNotDrift) {
  const Folder folder;
  const auto cubic = tabulate<double>({3601, 40}, [](Index x, Index) { return -x * x * x / 2.25; });
  write_dem(folder / "dem.tif", cubic, {.type = GDT_Float64});
  ASSERT_EQ(run_in(folder, "tpi dem.tif o.cog --co BLOCKSIZE=128").status, 0);
  const Dataset cog = open_file(folder / "o.cog");
  GDALRasterBandH band = GDALGetRasterBand(cog.get(), 1);
  ASSERT_NEAR(read_band(band).at(1000, 20), 1000, 0.1);
  ASSERT_GE(GDALGetOverviewCount(band), 4);
  for (int level = 0; level < 4; ++level) {
    const Raster<float> overview = read_band(GDALGetOverview(band, level));
    const double cell = 3601.0 / static_cast<double>(overview.size.width);
    for (Index x = 2; x < overview.size.width - 2; ++x)
      ASSERT_NEAR(overview.at(x, 1), (static_cast<double>(x) + 0.5) * cell - 0.5, 0.7) << level;
  }
}

TEST(Formats, AnotherFormatsExtensionNeverGetsAPlainTiff) {
  const Folder folder;
  write_dem(folder / "dem.tif", hillside());
  for (const std::string name : {"o.shp", "o.geojson", "o.zip", "o.las"})
    EXPECT_THAT(run_in(folder, "slope dem.tif " + name).err, HasSubstr("--format")) << name;
  ASSERT_EQ(run_in(folder, "slope dem.tif o.cog").status, 0);
  EXPECT_STREQ(GDALGetMetadataItem(open_file(folder / "o.cog").get(), "LAYOUT", "IMAGE_STRUCTURE"),
               "COG");
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif", "o.cog"));
}

TEST(Formats, AZarrStoreIsReplacedWholeAndOnlyAStoreIs) {
  const Folder folder;
  write_dem(folder / "dem.tif", hillside(),
            {.crs = "EPSG:4326", .transform = {{7, 1e-4, 0, 46, 0, -1e-4}}});
  ASSERT_EQ(run_in(folder, "slope dem.tif o.zarr").status, 0);
  EXPECT_THAT(run_in(folder, "aspect dem.tif o.zarr").err, HasSubstr("--overwrite"));
  EXPECT_THAT(run_in(folder, "aspect o.zarr o.zarr --overwrite --z-unit m").err,
              HasSubstr("destroy"));
  std::filesystem::copy(folder / "dem.tif", folder / "o.zarr/dem.tif");
  EXPECT_THAT(run_in(folder, "aspect o.zarr/dem.tif o.zarr --overwrite").err, HasSubstr("destroy"));
  ASSERT_EQ(run_in(folder, "roughness dem.tif o.zarr --overwrite").status, 0);
  EXPECT_FALSE(std::filesystem::exists(folder / "o.zarr/dem.tif"));
  ASSERT_EQ(run_in(folder, "roughness dem.tif o.tif").status, 0);
  EXPECT_TRUE(same_bits(read_raster(folder / "o.zarr"), read_raster(folder / "o.tif")));

  std::filesystem::create_directory(folder / "mine.zarr");
  write_text(folder / "mine.zarr/notes", "kept");
  EXPECT_NE(run_in(folder, "slope dem.tif mine.zarr --overwrite").status, 0);
  EXPECT_EQ(read_bytes(folder / "mine.zarr/notes"), "kept");
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif", "mine.zarr", "o.tif", "o.zarr"));
}

TEST(Formats, NetCdfHasTheProductsNameAndUnit) {
  if (!has_driver("netCDF")) GTEST_SKIP() << "GDAL lacks netCDF";
  const Folder folder;
  write_dem(folder / "dem.tif", hillside());
  ASSERT_EQ(run_in(folder, "slope dem.tif o.nc --units percent").status, 0);
  const Dataset variable = open_file(fmt::format("NETCDF:\"{}\":slope", folder / "o.nc"));
  EXPECT_STREQ(GDALGetMetadataItem(variable.get(), "slope#units", nullptr), "percent");
}

TEST(Formats, AReplacedOutputsSideFilesGoButNotAnotherFilesOwn) {
  const Folder folder;
  write_dem(folder / "dem.tif", hillside());
  for (const char* name : {"o.tif", "o.tfw", "o.prj", "o.aux", "o.wld", "p.tif", "p.shp", "p.prj"})
    write_text(folder / name, "old");
  for (const std::string name : {"o.tif", "p.tif"})
    ASSERT_EQ(run_in(folder, "slope dem.tif --overwrite " + name).status, 0);
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif", "o.tif", "p.prj", "p.shp", "p.tif"));
}

}  // namespace
}  // namespace clino::testing
