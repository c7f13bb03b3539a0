// Folders of tiles that are made in several runs, or from bad tiles.

#include "geo/crs.hpp"
#include "io/tiles/tile_outputs.hpp"
#include "jobs/tiles/folder_job.hpp"
#include "jobs/tiles/record.hpp"
#include "kernels/catalogue.hpp"
#include "tests/support/command.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Five tiles by four, numbered row by row.
class Resume : public ::testing::Test {
 protected:
  // Returns the tiles that were written.
  std::vector<std::size_t> resume() {
    const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(24);
    std::error_code ignored;
    for (std::size_t k = 0; k < 20; ++k) fs::last_write_time(output(k), long_ago, ignored);
    options.output.resume = true;
    report = slope_file(country.tiles, country.out, options);
    std::vector<std::size_t> written;
    for (std::size_t k = 0; k < 20; ++k) {
      if (fs::last_write_time(output(k)) > long_ago + std::chrono::hours(1)) written.push_back(k);
    }
    EXPECT_EQ(report.tiles.value().written, written.size());
    EXPECT_EQ(report.tiles.value().kept, 20 - written.size());
    return written;
  }

  void expect_the_whole() {
    Options whole = options;
    whole.output = {};
    const Slope expected = slope_of(country.whole_dem, whole);
    EXPECT_TRUE(same_bits(read_raster(country.out + "slope.vrt"), expected.cells));
    EXPECT_EQ(answers_in(report), answers_in(expected.report));
  }

  // Every output holds right cells or none, and those that lack any say so. Returns them.
  std::vector<std::size_t> incomplete_after_failure(std::size_t bad) {
    const Outcome outcome = run_clino({"slope", country.tiles, country.out, "--resume"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(country.tiles + Country::name(bad)));
    EXPECT_FALSE(fs::exists(output(bad)) || fs::exists(country.out + "slope.vrt"));
    const Raster<float> slope = slope_of(country.whole_dem).cells;
    std::vector<std::size_t> incomplete;
    for (std::size_t k = 0; k < 20; ++k) {
      if (k == bad) continue;
      const Raster<float> found = read_raster(output(k));
      const Raster<float> right = country.part_of(slope, k);
      EXPECT_TRUE(all_near(
          found,
          [&](Index x, Index y) { return std::isnan(found.at(x, y)) ? NAN : right.at(x, y); }, 0))
          << k;
      if (!metadata_in(output(k)).value().contains(incomplete_key)) {
        EXPECT_TRUE(same_bits(found, right)) << k;
        continue;
      }
      incomplete.push_back(k);
      EXPECT_THAT(outcome.err, HasSubstr(output(k) + " is incomplete"));
    }
    return incomplete;
  }

  [[nodiscard]] std::string output(std::size_t k) const { return country.out + Country::name(k); }

  Country country{{300, 200},
                  Country::grid(5, 4, {60, 50}),
                  {.crs = "EPSG:4326", .transform = {{7, 0x1p-12, 0, 46, 0, -0x1p-12}}}};
  Options options;
  Report report;
};

TEST_F(Resume, RedoesOnlyWhatIsMissingOrHasChanged) {
  options.questions.classes = {1, 2};
  EXPECT_EQ(resume().size(), 20U);
  EXPECT_THAT(resume(), IsEmpty());
  expect_the_whole();

  fs::remove(output(3));
  fs::resize_file(output(11), fs::file_size(output(11)) / 2);
  EXPECT_THAT(resume(), ElementsAre(3, 11));

  country.heights.at(60, 99) += 40;  // the corner of tile 6
  write_dem(country.whole_dem, country.heights, country.file);
  country.write_tile(6, country.file);
  EXPECT_THAT(resume(), ElementsAre(0, 1, 2, 5, 6, 7, 10, 11, 12));
  expect_the_whole();

  options.execution.threads = 1;
  options.questions.zones =
      write_dem(country.folder / "zones.tif", Raster<double>({300, 200}, 4), country.file);
  EXPECT_THAT(resume(), IsEmpty()) << "these change no file";
  expect_the_whole();

  options.stencil.method = Method::zevenbergen_thorne;
  EXPECT_EQ(resume().size(), 20U);
  options.output.creation_options = {"COMPRESS=LZW"};
  EXPECT_EQ(resume().size(), 20U);
  options.output.also = {{"tri", country.folder / "tri/"}};
  EXPECT_EQ(resume().size(), 20U);
  fs::remove(country.folder / "tri/t1019.tif");
  EXPECT_THAT(resume(), ElementsAre(19));
}

TEST_F(Resume, ASetThatGrowsRedoesOnlyItsOldEdge) {
  options.questions.classes = {1};
  for (std::size_t k = 0; k < 5; ++k) fs::remove(country.tiles + Country::name(k));
  slope_file(country.tiles, country.out, options);
  for (std::size_t k = 0; k < 5; ++k) country.write_tile(k, country.file);
  EXPECT_THAT(resume(), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9));
  expect_the_whole();
}

TEST_F(Resume, LeavesARasterThatIsNotClinos) {
  fs::create_directory(country.out);
  const std::string theirs = read_bytes(write_dem(output(7), hillside()));
  EXPECT_THAT([&] { resume(); }, ::testing::ThrowsMessage<OutputError>(HasSubstr("--overwrite")));
  EXPECT_EQ(read_bytes(output(7)), theirs);
}

TEST_F(Resume, AfterATruncatedTile) {
  const std::string tile = country.tiles + Country::name(7);
  fs::resize_file(tile, fs::file_size(tile) - 1000);  // its last strip
  EXPECT_THAT(incomplete_after_failure(7), ElementsAre(6, 8, 11, 12, 13));
  country.write_tile(7, country.file);
  EXPECT_THAT(resume(), ElementsAre(1, 2, 3, 6, 7, 8, 11, 12, 13));
  expect_the_whole();
}

TEST_F(Resume, AfterATileThatDoesNotOpen) {
  write_text(country.tiles + Country::name(0), "not a TIFF");
  EXPECT_THAT(incomplete_after_failure(0), ElementsAre(1, 5, 6));
  EXPECT_THROW(slope_file(country.tiles, country.folder / "mosaic.tif"), InputError);
  country.write_tile(0, country.file);
  EXPECT_THAT(resume(), ElementsAre(0, 1, 5, 6));
  expect_the_whole();
}

TEST_F(Resume, WithNoGapForItATileThatDoesNotOpenMayLieAnywhere) {
  write_text(country.tiles + Country::name(20), "");
  EXPECT_THAT(incomplete_after_failure(20),
              ElementsAre(0, 1, 2, 3, 4, 5, 9, 10, 14, 15, 16, 17, 18, 19));
}

TEST_F(Resume, BatchesGiveTheSameInAnyOrderAndIfRunTwice) {
  options.questions.classes = {1, 2};
  const Request request = raster_request(product_named("slope"), country.out, options);
  Warnings warnings;
  FolderJob job(survey_for_folders(country.tiles, request, warnings), request, warnings);
  std::vector<Batch> batches = job.batches(6);
  EXPECT_GE(batches.size(), 6U);
  EXPECT_LT(batches[0].sets[0].tiles.size(), 10U);
  std::reverse(batches.begin(), batches.end());
  for (const Batch& batch : batches) {
    run_batch(batch_from(to_bytes(batch)), request);
    job.add(batch_result_from(to_bytes(run_batch(batch_from(to_bytes(batch)), request))));
  }
  report = job.finish();
  expect_the_whole();
  EXPECT_THAT(resume(), IsEmpty());
}

TEST_F(Resume, DoesNotReplaceAnotherProduct) {
  resume();
  const std::string before = read_bytes(output(7));
  EXPECT_THAT(run_in(country.folder, "aspect tiles out/ --resume").err, HasSubstr("holds slope"));
  EXPECT_TRUE(read_bytes(output(7)) == before);
}

TEST_F(Resume, FollowsWhatACrsFileHolds) {
  options.input.crs = write_text(country.folder / "crs.prj", wkt_of(parse_crs("EPSG:4326").get()));
  EXPECT_EQ(resume().size(), 20U);
  EXPECT_THAT(resume(), IsEmpty());
  write_text(country.folder / "crs.prj", wkt_of(parse_crs("EPSG:4230").get()));
  EXPECT_EQ(resume().size(), 20U);
}

TEST_F(Resume, TheCheckCoversKeptTiles) {
  resume();
  EXPECT_EQ(run_in(country.folder, "slope tiles out/ --resume --check").status, 0);
  {
    const Dataset tile(GDALOpen(output(7).c_str(), GA_Update));
    write_band(GDALGetRasterBand(tile.get(), 1), Raster<double>({60, 50}, 1));
  }
  const Outcome outcome = run_in(country.folder, "slope tiles out/ --resume --check");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr(Country::name(7)));
}

TEST_F(Resume, ClearsWhatAKilledRunLeft) {
  resume();
  for (const char* name : {".t1003.tif.clino-tmp", ".gone.tif.clino-tmp"}) {
    fs::create_directories(country.out + name + "/ready");
    write_text(country.out + name + "/ready/part.tif", "half");
  }
  EXPECT_THAT(resume(), IsEmpty());
  EXPECT_EQ(std::distance(fs::directory_iterator(country.out), {}), 21);
}

TEST_F(Resume, OddNamesGiveAValidVrt) {
  skip_unless_posix("names with any byte in them");
  std::size_t k = 0;
  for (const char* name :
       {"a&b<c>'\".tif", " lead.tif", "tab\there.tif", "caf\xe9.tif", "c:d%20.tif"})
    fs::rename(country.tiles + Country::name(k++), country.tiles + name);
  report = slope_file(country.tiles, country.out, options);
  expect_the_whole();
  EXPECT_TRUE(CPLIsUTF8(read_bytes(country.out + "slope.vrt").c_str(), -1));
}

TEST_F(Resume, AStalledWorkersLockDoesNotFailItsSuccessor) {
  const Request request = raster_request(product_named("slope"), country.out, options);
  Warnings warnings;
  FolderJob job(survey_for_folders(country.tiles, request, warnings), request, warnings);
  Commit stalled{InputFiles()};
  stalled.stage({output(3), true});
  for (const Batch& batch : job.batches(2)) job.add(run_batch(batch, request));
  report = job.finish();
  expect_the_whole();
}

TEST(ResumeRecord, StoredTotalsAddUpUnlessTheyAreOfAnotherVersion) {
  // Two cells, of 30 and 45 degrees.
  const std::string stored =
      "3 0 3e0fffff c2340000 12c0000 0 0 0 0 0 0 b6d0 0 0 0 0 0 0 0 0 0 2 0 0";
  Totals totals({.steps_per_unit = usual_steps / 128}, {}, 1);
  ASSERT_TRUE(add_totals(stored, totals));
  const Statistics found = totals.statistics();
  EXPECT_EQ(std::tuple(found.count, found.min, found.max, found.mean, found.stddev),
            std::tuple(2, 30.0, 45.0, 37.5, 7.5));
  EXPECT_EQ(totals_text(totals), stored);
  EXPECT_FALSE(add_totals("2" + stored.substr(1), totals));
  EXPECT_FALSE(add_totals(stored.substr(0, 30), totals));
}

}  // namespace
}  // namespace clino::testing
