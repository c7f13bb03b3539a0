// Inputs are neither harmed, nor mixed with outputs or with newer versions of themselves.

#include "core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string vrt_over(const std::string& path, const std::string& source,
                     const std::string& mask = "") {
  const auto band = [](const char* type, const std::string& name) {
    return fmt::format(
        "<VRTRasterBand dataType='{}'><SimpleSource><SourceFilename>{}</SourceFilename>"
        "<SourceBand>1</SourceBand></SimpleSource></VRTRasterBand>",
        type, name);
  };
  return write_text(
      path, fmt::format("<VRTDataset rasterXSize='200' rasterYSize='100'><SRS>EPSG:32632</SRS>"
                        "<GeoTransform>0,10,0,0,0,-10</GeoTransform>{}{}</VRTDataset>",
                        band("Float32", source),
                        mask.empty() ? "" : "<MaskBand>" + band("Byte", mask) + "</MaskBand>"));
}

TEST(InputGuard, FindsFilesBehindSubdatasetsMasksAndNestedVrts) {
  const Folder folder;
  const Folder elsewhere;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({200, 100}));
  const std::string mask =
      write_dem(folder / "mask.tif", Raster<double>({200, 100}, 255), {.type = GDT_Byte});
  const std::string package = translate(dem, folder / "dem.gpkg", {});
  for (const auto& [vrt, file] :
       {std::pair{vrt_over(elsewhere / "a.vrt", "GTIFF_DIR:1:" + dem), dem},
        {vrt_over(elsewhere / "b.vrt", dem, mask), mask},
        {vrt_over(elsewhere / "c.vrt", elsewhere / "b.vrt"), mask},
        {vrt_over(elsewhere / "d.vrt", fmt::format("GPKG:{}:dem", package)), package},
        {vrt_over(elsewhere / "e.vrt", fmt::format("vrt://{}?bands=1", dem)), dem}}) {
    const std::string before = read_bytes(file);
    EXPECT_THAT(run_clino({"slope", vrt, file, "--overwrite"}).err, HasSubstr("destroy")) << vrt;
    EXPECT_TRUE(read_bytes(file) == before);
  }
}

TEST(InputGuard, ATruncatedFileBehindASubdatasetsNameIsNoticed) {
  if (!has_driver("netCDF")) GTEST_SKIP() << "GDAL lacks netCDF";
  const Folder folder;
  const std::string file =
      translate(write_dem(folder / "dem.tif", rough_ground({200, 100})), folder / "dem.nc", {});
  const std::string vrt = vrt_over(folder / "a.vrt", fmt::format("NETCDF:\"{}\":Band1", file));
  EXPECT_GT(stats(vrt, {}).statistics.count, 0);
  fs::resize_file(file, fs::file_size(file) - 8000);
  EXPECT_THAT(refusal_of(vrt), HasSubstr("truncated"));
}

TEST(InputGuard, DamagedDeflateIsNoticedBehindAVrtAndAmongBands) {
  const Folder folder;
  const std::string dem = folder / "dem.tif";
  for (const int bands : {1, 2}) {
    const std::string good = read_bytes(write_dem(
        dem, rough_ground({200, 100}), {.bands = bands, .options = {"COMPRESS=DEFLATE"}}));
    const std::string input = bands == 1 ? vrt_over(folder / "a.vrt", dem) : dem;
    for (std::size_t at = 2000; at + 50 < good.size(); at += good.size() / 20) {
      write_text(dem, std::string(good).replace(at, 50, 50, 'x'));
      EXPECT_THAT(refusal_of(input), HasSubstr("damaged")) << bands << " at " << at;
    }
  }
}

TEST(InputGuard, AnInputThatChangesDuringTheRunFailsIt) {
  const Folder folder;
  const std::string dem = folder / "dem.tif";
  const std::string other = folder / "other.tif";
  for (const bool replaced : {false, true}) {
    if (replaced) skip_unless_posix("the replacing of a file that is open");
    for (const bool behind_vrt : {false, true}) {
      write_dem(other, rough_ground({200, 100}));
      fs::last_write_time(write_dem(dem, rough_ground({200, 100})),
                          fs::last_write_time(other) - std::chrono::seconds(5));
      const std::string input = behind_vrt ? vrt_over(folder / "a.vrt", dem) : dem;
      bool done = false;
      const Options options{.progress = [&](double) {
        if (!fs::exists(folder / ".o.tif.clino-tmp") || std::exchange(done, true)) return true;
        replaced ? fs::rename(other, dem) : fs::last_write_time(dem, fs::last_write_time(other));
        return true;
      }};
      EXPECT_THAT([&] { slope_file(input, folder / "o.tif", options); },
                  ThrowsMessage<InputError>(HasSubstr("changed")));
      EXPECT_FALSE(fs::exists(folder / "o.tif"));
    }
  }
}

TEST(InputGuard, TheLastTileIsNotTakenForAForgottenOutputButAResultIsReplaced) {
  skip_unless_posix("a shell that expands wildcards");  // and Wine's C library does not
  const Country country({300, 100}, Country::grid(3, 1, {100, 100}));
  const std::string last = read_bytes(country.tiles + Country::name(2));
  EXPECT_THAT(run_in(country.folder, "slope tiles/*.tif --overwrite").err,
              HasSubstr("looks like a DEM"));
  EXPECT_TRUE(read_bytes(country.tiles + Country::name(2)) == last);
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(run_in(country.folder, "slope tiles/t1*.tif tiles/slope.tif --overwrite").status, 0);
}

TEST(InputGuard, ClinosOwnOutputsInAFolderAreNotTiles) {
  const Country country({200, 100}, Country::grid(2, 1, {100, 100}));
  for (const char* name : {"a_slope.tif", "z_slope.tif"})
    slope_file(country.whole_dem, country.tiles + name, {});
  const Slope from_tiles = slope_of(country.tiles);
  EXPECT_TRUE(same_bits(from_tiles.cells, slope_of(country.whole_dem).cells));
}

}  // namespace
}  // namespace clino::testing
