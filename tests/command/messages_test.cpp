// What is said is true, helps, and is safe for a terminal; and nothing else is said.

#include "core/text.hpp"
#include "tests/support/command.hpp"

namespace clino::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Messages, AMistypedWordGetsASuggestion) {
  const Folder folder;
  write_dem(folder / "d.tif", hillside());
  for (const auto& [line, hint] : {std::pair{"slop d.tif o.tif", "did you mean slope?"},
                                   {"hilshade d.tif o.tif", "did you mean hillshade?"},
                                   {"slope d.tif o.tif --overwirte", "--overwrite?"},
                                   {"slope d.tif o.tif --cellsize 10", "--cell-size?"},
                                   {"slope d.tif o.tif --z_factor=2", "--z-factor?"},
                                   {"slope d.tif o.tif -of GTiff", "--format"},
                                   {"slope d.tif o.tif -p", "--units percent"},
                                   {"slope -compute_edges d.tif o.tif", "--edges extrapolate"},
                                   {"hillshade d.tif o.tif -az 90", "--azimuth"},
                                   {"gdaldem slope d.tif o.tif -compute_edge", "-compute_edges?"},
                                   {"gdaldem hilshade d.tif o.tif", "hillshade?"}}) {
    const Outcome outcome = run_in(folder, line);
    EXPECT_NE(outcome.status, 0) << line;
    EXPECT_THAT(outcome.err, HasSubstr(hint)) << line;
  }
  EXPECT_THAT(run_in(folder, "slope d.tif o.tif --xyzzy").err, Not(HasSubstr("did you mean")));
}

TEST(Messages, ControlCharactersInNamesDoNotReachTheTerminal) {
  skip_unless_posix("names with any byte in them");
  const Folder folder;
  const std::string odd = "a\x1b[2J\r\a\xc2\x9b.tif";
  const std::string dem = write_dem(folder / odd, hillside(), {.unit = "\x1b[31m"});
  const std::string zones = write_text(folder / "z.csv",
                                       "WKT,name\n\"POLYGON((500000 5100000,500100 5100000,500100 "
                                       "5099900,500000 5100000))\",x\x1b[2Jy\n");
  for (const std::vector<std::string>& words :
       {std::vector<std::string>{"slope", dem, folder / ("o" + odd)},
        {"slope", folder / ("absent" + odd), folder / "o.tif"},
        {"slope", dem, folder / "o.tif", "--" + odd},
        {"gdaldem", "slope", folder / ("absent" + odd), folder / "o.tif"},
        {"stats", dem, "--zones", zones, "--zone-field", "name"}}) {
    const Outcome outcome = run_clino(words);
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr("[2J"));
    EXPECT_EQ((outcome.out + outcome.err).find_first_of("\x1b\r\a\x9b"), std::string::npos)
        << words[0] << " " << words[2];
  }
}

TEST(Messages, AnUnreadableFolderIsNotCalledEmpty) {
  const Folder folder;
  std::filesystem::create_directory(folder / "tiles");
  write_dem(folder / "tiles/a.tif", hillside());
  std::filesystem::permissions(folder / "tiles", std::filesystem::perms::none);
  const bool is_readable = !read_bytes(folder / "tiles/a.tif").empty();
  const Outcome outcome = run_in(folder, "slope tiles o.tif");
  std::filesystem::permissions(folder / "tiles", std::filesystem::perms::owner_all);
  if (is_readable) GTEST_SKIP() << "a folder's mode binds neither root nor Windows";
  EXPECT_THAT(lowercase(outcome.err), HasSubstr("permission denied"));
}

TEST(Messages, Hdf5KeepsQuietOnEveryThread) {
  if (!has_driver("netCDF")) GTEST_SKIP() << "GDAL lacks netCDF";
  const Folder folder;
  const std::string dem = write_dem(folder / "d.tif", rough_ground({600, 400}));
  std::filesystem::create_directory(folder / "tiles");
  for (const char* left : {"0", "300"}) {
    translate(dem, folder / fmt::format("tiles/{}.nc", left),
              {"-co", "FORMAT=NC4", "-srcwin", left, "0", "300", "400"});
  }
  const Outcome outcome = run_in(folder, "slope tiles out/ -q --format netCDF --co FORMAT=NC4");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST(Messages, TheSummaryNamesTheNorthAndAnAssumedUnit) {
  const Folder folder;
  write_dem(folder / "polar.tif", hillside(),
            {.crs = "EPSG:3031", .transform = {{1.5e6, 10, 0, 1e5, 0, -10}}});
  write_dem(folder / "utm.tif", hillside(), {.unit = "m"});
  EXPECT_THAT(run_in(folder, "aspect polar.tif a.tif").err,
              HasSubstr("true north, heights in m (assumed);"));
  EXPECT_THAT(run_in(folder, "hillshade polar.tif b.tif").err, HasSubstr("grid north"));
  EXPECT_THAT(run_in(folder, "aspect utm.tif c.tif").err, HasSubstr("grid north, heights in m;"));
  EXPECT_THAT(run_in(folder, "slope polar.tif d.tif").err, Not(HasSubstr("north")));
}

TEST(Messages, AVrtThatResamplesByNearestNeighbourIsRefused) {
  const Folder folder;
  const std::string dem = write_dem(folder / "d.tif", hillside());
  const auto resampled = [&](const char* size, const char* method) {
    return translate(dem, folder / "v.vrt", {"-tr", size, size, "-r", method});
  };
  EXPECT_THAT(refusal_of(resampled("7", "nearest")), HasSubstr("nearest"));
  EXPECT_NEAR(stats(resampled("20", "nearest")).statistics.mean, 30, 1e-3) << "every other cell";
  EXPECT_THAT(stats(resampled("7", "bilinear")).warnings, ::testing::IsEmpty());
}

}  // namespace
}  // namespace clino::testing
