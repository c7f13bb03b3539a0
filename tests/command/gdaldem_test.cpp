// clino gdaldem, against the gdaldem on PATH.

#include <gdal_alg.h>

#include <cmath>

#include "clino/gdaldem.hpp"
#include "core/text.hpp"
#include "tests/support/command.hpp"

namespace clino::testing {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Words = std::vector<std::string>;

// Older ones have no -xscale, and take every scale to be 1.
constexpr bool recent = GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 11, 0);

Words words_of(const std::string& line) {
  std::istringstream text(line);
  return {std::istream_iterator<std::string>(text), {}};
}

void run_real(const std::string& line) {
  const Outcome outcome = run_clino({}, "exec gdaldem " + line + " -q");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
}

// gdaldem sums Float32 heights before it subtracts, so each of its rises is this uncertain.
double its_rounding(const Raster<float>& heights) {
  float highest = 0;
  bool whole_numbers = true;
  for (const float height : heights.cells) {
    highest = std::fmax(highest, std::abs(height));
    whole_numbers = whole_numbers && !(height > std::floor(height));
  }
  return whole_numbers ? 0 : 2e-7 * highest;
}

struct Comparison {
  std::string dem;
  std::string their_dem = dem;
  Raster<float> heights = read_raster(dem);
  Folder folder;
  std::string ours = folder / "ours.tif";
  std::string theirs = folder / "theirs.tif";

  Raster<float> real(const std::string& line) {
    run_real(fmt::format("{} {} {}", line, their_dem, theirs));
    return read_raster(theirs);
  }

  // `cell` is the size of a cell in the heights' unit.
  AssertionResult agree(const std::string& line, double cell) {
    const bool aspect = line.starts_with("aspect");
    const char* method = contains(line, "Zeven") ? " -alg ZevenbergenThorne" : "";
    const Raster<float> range =
        aspect ? real(fmt::format("slope -p -s 1 -compute_edges{}", method)) : Raster<float>();
    const Raster<float> expected = real(line);
    gdaldem(words_of(fmt::format("{} {} {}", line, dem, ours)));
    const Raster<float> found = read_raster(ours);
    if (header_of(ours) != header_of(theirs))
      return AssertionFailure() << header_of(ours) << " against " << header_of(theirs);

    GeoTransform transform{};
    GDALGetGeoTransform(open_file(dem).get(), transform.data());
    const double rounding = its_rounding(heights);
    for (Index k = 0; k < expected.size.cells(); ++k) {
      const double want = expected.cells[k];
      double error = std::abs(found.cells[k] - want);
      double allowed =
          line.starts_with("hillshade") ? 1 : 1e-4 + 1e-6 * std::abs(want) + 4 * rounding;
      if (line.starts_with("slope")) allowed += 100 * rounding / cell;
      if (aspect) {  // the gentler the ground, the more its rounding turns it
        const double rise =
            range.cells[k] / 100 * std::min(std::abs(transform[1]), std::abs(transform[5]));
        if (rise < 4 * rounding) continue;
        error = std::fmin(error, 360 - error);
        allowed = 1e-3 + (rounding > 0 ? 600 * rounding / rise : 0);
      }
      if (std::isnan(want) != std::isnan(found.cells[k]) || error > allowed) {
        // Igor's darkest is nodata.
        if (contains(line, "-igor") && std::fmax(want, found.cells[k]) <= 1) continue;
        return AssertionFailure() << found.cells[k] << " against " << want << " at "
                                  << k % found.size.width << ", " << k / found.size.width;
      }
    }
    return ::testing::AssertionSuccess();
  }

  void try_every_flag(double cell, const std::string& scale) {
    for (const std::string mode :
         {"slope", "slope -p", "slope -alg ZevenbergenThorne", "aspect", "aspect -trigonometric",
          "aspect -zero_for_flat", "aspect -alg ZevenbergenThorne", "hillshade",
          "hillshade -z 3 -az 100 -alt 20", "hillshade -combined -alg ZevenbergenThorne -z 2",
          "hillshade -combined", "hillshade -multidirectional -alt 30",
          "hillshade -igor -az 20 -z 4", "TRI", "TRI -alg Wilson", "TPI", "roughness"}) {
      const bool scaled = mode.starts_with("slope") || mode.starts_with("hillshade");
      for (const char* edges : {"", " -compute_edges"}) {
        const std::string line = fmt::format("{}{}{}", mode, edges, scaled ? scale : "");
        EXPECT_TRUE(agree(line, cell)) << line << " " << dem;
      }
    }
  }

  static std::string header_of(const std::string& path) {
    const Dataset dataset = open_file(path);
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
    GeoTransform transform{};
    GDALGetGeoTransform(dataset.get(), transform.data());
    int has_nodata = 0;
    const double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
    OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset.get());
    return fmt::format("{} {} {} {} {} {} {}", GDALGetDataTypeName(GDALGetRasterDataType(band)),
                       has_nodata != 0 ? fmt::to_string(nodata) : "none", transform[0],
                       transform[1], transform[3], transform[5],
                       crs != nullptr ? OSRGetName(crs) : "");
  }
};

TEST(Gdaldem, EveryFlagOnGroundWithVoidsAndOblongCells) {
  const Folder folder;
  Raster<double> heights = rough_ground({600, 290});
  for (double& height : heights.cells)
    height = std::isnan(height) ? -9999 : std::round(20 * height - 30000);
  for (const auto& [x, y] : {std::pair{0, 0}, {1, 7}, {9, 1}, {599, 100}, {598, 288}})
    heights.at(x, y) = -9999;
  fill_cells(heights.view().part({300, 100, 9, 9}), 40.0);
  const DemFile file{
      .type = GDT_Int16, .transform = {{500000, 10, 0, 5100000, 0, -25}}, .nodata = -9999};
  Comparison{write_dem(folder / "dem.tif", heights, file)}.try_every_flag(10, "");
}

TEST(Gdaldem, SouthUpThinAndScaledRasters) {
  const Folder folder;
  Comparison south_up{
      write_dem(folder / "dem.tif", hillside(), {.transform = {{500000, 10, 0, 5100000, 0, 10}}})};
  for (const char* line : {"roughness", "hillshade", "hillshade -igor", "slope -s 0.5"})
    EXPECT_TRUE(south_up.agree(line, 5)) << line;
  for (const Size size : {Size{1, 9}, {9, 1}, {2, 2}}) {
    EXPECT_TRUE(Comparison{write_dem(folder / "dem.tif", hillside(size))}.agree(
        "slope -compute_edges", 10));
  }
}

TEST(Gdaldem, SomeModesTurnTheGridNorthUp) {
  const Folder folder;
  Raster<double> heights = rough_ground({700, 200});
  for (double& height : heights.cells) height = std::round(20 * height);  // exact in gdaldem's sums
  // An older gdaldem is handed the grid already turned.
  const auto compare = [&](const GeoTransform& transform, const std::string& extent,
                           const Words& lines) {
    const std::string dem =
        write_dem(folder / "dem.tif", heights, {.transform = transform, .nodata = NAN});
    const std::string turned = folder / "turned.tif";
    ASSERT_EQ(
        run_clino({}, fmt::format("exec gdalwarp -overwrite {} {} {}", extent, dem, turned)).status,
        0);
    for (const std::string& line : lines)
      EXPECT_TRUE((Comparison{dem, recent ? dem : turned}.agree(line, 10))) << line;
  };
  compare({500000, 10, 0, 5100000, 0, 20}, "-ts 700 200 -te 500000 5100000 507000 5104000",
          {"aspect", "TRI", "TPI -compute_edges"});
  compare({500000, 8, 6, 5100000, 6, -8}, "", {"slope", "aspect", "hillshade", "TRI", "TPI"});
  EXPECT_TRUE(Comparison{folder / "dem.tif"}.agree("roughness", 10));
  EXPECT_THAT(gdaldem({"slope", folder / "dem.tif", folder / "out.tif"}).warnings,
              ElementsAre(HasSubstr("resamples its rotated grid")));
}

TEST(Gdaldem, TheDefaultScaleIsThatOfGdal313) {
  const Folder folder;
  // At 60 degrees, by its rule, a cell is 100 m each way.
  const double degrees = 100 / (6378137 * std::numbers::pi / 180);
  const auto heights =
      tabulate<double>({9, 9}, [](Index x, Index y) { return (60 * x + 80 * y) / 0.3048; });
  const std::string dem =
      write_dem(folder / "dem.tif", heights,
                {.crs = "EPSG:4326",
                 .transform = {{10, 2 * degrees, 0, 60 + 4.5 * degrees, 0, -degrees}},
                 .unit = "ft"});
  EXPECT_THAT(gdaldem({"slope", dem, folder / "out.tif"}).warnings, IsEmpty());
  EXPECT_NEAR(read_raster(folder / "out.tif").at(4, 4), 45, 1e-4);
}

TEST(Gdaldem, ScalesAreThoseOfARecentGdaldem) {
  if (!recent) GTEST_SKIP() << "this needs the gdaldem of GDAL 3.11 or later";
  const Folder folder;
  Comparison south_up{write_dem(folder / "south.tif", hillside(),
                                {.transform = {{500000, 10, 0, 5100000, 0, 10}}})};
  EXPECT_TRUE(south_up.agree("hillshade -xscale 2 -yscale 0.5", 5));
  Comparison lat_lon{
      write_dem(folder / "degrees.tif", hillside(),
                {.crs = "EPSG:4326", .transform = {{7, 1e-3, 0, 60, 0, -1e-3}}, .unit = "ft"})};
  EXPECT_TRUE(lat_lon.agree("slope", 180));
}

TEST(Gdaldem, EveryFlagOnRealDemsAndThePublishedChecksum) {
  const char* dems = std::getenv("CLINO_TEST_DEMS");
  if (dems == nullptr) GTEST_SKIP() << "CLINO_TEST_DEMS is not set";
  const auto path = [&](const char* name) { return fmt::format("{}/{}", dems, name); };
  Comparison{path("n43.dt0")}.try_every_flag(600, " -s 111120");
  Comparison{path("arcgis_dem.tif")}.try_every_flag(5, "");
  Comparison{path("SainteHelens.dem")}.try_every_flag(30, " -s 1");
  Comparison{path("glo30_fairbanks_65N.tif")}.try_every_flag(20, recent ? "" : " -s 111120");
  for (const char* name : {"lidar_1m_slovenia.tif", "oso_lidar_stateplane_ft.tif", "N00E010.hgt"}) {
    Comparison large{path(name)};
    for (const char* mode : {"slope", "hillshade"}) {
      EXPECT_TRUE(large.agree(fmt::format("{} -compute_edges{}", mode,
                                          recent                  ? ""
                                          : contains(name, "hgt") ? " -s 111120"
                                                                  : " -s 1"),
                              1))
          << name;
    }
  }
  const Folder folder;
  gdaldem({"slope", "-s", "111120", path("n43.dt0"), folder / "out.tif"});
  EXPECT_EQ(
      GDALChecksumImage(GDALGetRasterBand(open_file(folder / "out.tif").get(), 1), 0, 0, 121, 121),
      63748);
}

TEST(Gdaldem, ColourReliefIsGdals) {
  const Folder folder;
  // A copy, because percentages make GDAL store statistics beside it.
  const std::string dem = folder / "dem.tif";
  std::filesystem::copy_file(source_dir() / "data/jacksboro.tif", dem);
  const std::string colours =
      write_text(folder / "colours.txt", "0% 0 90 0\n50% yellow\n100% 255 255 255 100\n");
  for (const char* flags : {"-alpha", "-nearest_color_entry -of PNG", "-of VRT"}) {
    run_real(fmt::format("color-relief {} {} {}{}", dem, colours, folder / "theirs ", flags));
    gdaldem(
        words_of(fmt::format("color-relief {} {} {}{}", dem, colours, folder / "ours ", flags)));
    EXPECT_EQ(driver_of(open_file(folder / "ours").get()),
              driver_of(open_file(folder / "theirs").get()));
    EXPECT_TRUE(read_raster(folder / "ours").cells == read_raster(folder / "theirs").cells)
        << flags;
  }
  EXPECT_THROW(gdaldem({"color-relief", dem, colours, colours}), OutputError);
}

TEST(Gdaldem, WarnsWhereItsOwnAnswerIsWrong) {
  const Folder folder;
  const auto warnings = [&](const char* mode, const char* name) {
    return gdaldem({mode, source_dir() / "tests/cases" / name, folder / "out.tif"}).warnings;
  };
  for (const char* name : {"web_mercator.tif", "packed_int16.tif", "void_mask_band.tif",
                           "void_alpha.tif", "sheared.tif"}) {
    EXPECT_THAT(warnings("slope", name), ::testing::Contains(HasSubstr("clino slope gives")))
        << name;
  }
  EXPECT_THAT(warnings("aspect", "non_square.tif"), ElementsAre(HasSubstr("clino aspect")));
  EXPECT_THAT(warnings("tri", "packed_int16.tif"), ElementsAre(HasSubstr("packed")));
  EXPECT_THAT(warnings("aspect", "web_mercator.tif"), IsEmpty());
  EXPECT_THAT(warnings("slope", "south_up.tif"), IsEmpty());
  EXPECT_THAT(warnings("slope", "non_square.tif"), IsEmpty());
}

TEST(GdaldemCommand, RunsThroughALinkAndFailsWithOne) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside(), {.bands = 2});
  const std::string before = read_bytes(dem);
  const auto run = [&](const std::string& line) {
    return run_clino(
        {}, fmt::format("cd {} && ln -sf \"$0\" gdaldem && exec ./gdaldem {}", folder / "", line));
  };
  write_text(folder / "out.png", "old");
  const Outcome done =
      run("HILLSHADE -b 2 dem.tif out.png -q --config GDAL_PAM_ENABLED NO -co ZLEVEL=1 -co FOO=1");
  EXPECT_EQ(std::pair(done.status, done.out), std::pair(0, std::string()));
  EXPECT_THAT(done.err, HasSubstr("-co FOO=1 is left out"));
  EXPECT_EQ(driver_of(open_file(folder / "out.png").get()), "PNG");

  for (const char* line :
       {"", "steepness dem.tif x.tif", "slope dem.tif", "slope -s 0 dem.tif x.tif",
        "slope -s 1 -xscale 1 -yscale 1 dem.tif x.tif", "slope -xscale 1 dem.tif x.tif",
        "hillshade -igor -alt 9 dem.tif x.tif", "hillshade -multidirectional -az 9 dem.tif x.tif",
        "TRI -alg Horn dem.tif x.tif", "slope -b 3 dem.tif x.tif", "slope dem.tif x.tif -s",
        "slope absent.tif x.tif", "slope dem.tif dem.tif"}) {
    EXPECT_EQ(run(line).status, 1) << line;
  }
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif", "gdaldem", "out.png"));
  EXPECT_EQ(read_bytes(dem), before);
  EXPECT_EQ(
      run_clino({"gdaldem", "slope", source_dir() / "tests/cases/truncated.tif", folder / "x.tif"})
          .status,
      1);
}

}  // namespace
}  // namespace clino::testing
