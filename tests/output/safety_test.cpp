// Whatever goes wrong, no file is lost, changed or left behind.

#include <csignal>
#include <thread>

#include "core/text.hpp"
#include "gdal/network/object_storage.hpp"
#include "io/publish/commit.hpp"
#include "tests/support/command.hpp"
#include "tests/support/compute.hpp"

namespace clino::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class DamageAndFailures : public ::testing::Test {
 protected:
  // Runs the command over an old output, which must survive along with everything else.
  void expect_harmless_failure(const std::string& input, const std::string& message,
                               const std::string& prelude = "true",
                               std::vector<std::string> flags = {}) {
    SCOPED_TRACE(input);
    flags.insert(flags.begin(), {"slope", input, write_text(out, "old"), "--overwrite"});
    const auto before = folder.names();
    const Outcome outcome = run_clino(flags, prelude);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
    EXPECT_EQ(read_bytes(out).substr(0, 9), "old");
    EXPECT_EQ(folder.names(), before);
  }

  std::string empty_vrt(Index width, Index height) {
    return write_text(
        folder / "big.vrt",
        fmt::format("<VRTDataset rasterXSize='{}' "
                    "rasterYSize='{}'><GeoTransform>0,1,0,0,0,-1</GeoTransform><VRTRasterBand "
                    "dataType='Float32' band='1'/></VRTDataset>",
                    width, height));
  }

  // A job of a minute or more that has begun to write over an old output.
  std::unique_ptr<Command> start_long_job() {
    auto command = std::make_unique<Command>(std::vector<std::string>{
        "slope", empty_vrt(30'000, 60'000), write_text(out, "old"), "--overwrite", "--check",
        "--threads", "2", "--co", "COMPRESS=ZSTD"});
    for (int tries = 0; tries < 6000 && !fs::exists(folder / ".out.tif.clino-tmp/ready/out.tif");
         ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return command;
  }

  [[nodiscard]] std::map<std::string, std::string> contents() const {
    std::map<std::string, std::string> all;
    for (const std::string& name : folder.names()) all[name] = read_bytes(folder / name);
    return all;
  }

  Folder folder;
  std::string out = folder / "out.tif";
  Options overwrite{.output = {.overwrite = true}};
};

TEST_F(DamageAndFailures, TruncatedInputsOfEveryKind) {
  const std::string dem = write_dem(folder / "dem.tif", hillside({600, 500}));
  for (const auto& [name, flags] : std::vector<std::pair<std::string, std::vector<std::string>>>{
           {"strips.tif", {}},
           {"cog.tif", {"-of", "COG"}},
           {"sparse.tif", {"-a_nodata", "-1", "-co", "TILED=YES"}},
           {"envi.bin", {"-of", "ENVI"}},
           {"two.bil", {"-of", "EHdr", "-b", "1", "-b", "1", "-co", "NBITS=32"}},
           {"dem.img", {"-of", "HFA"}},
           {"dem.png", {"-of", "PNG", "-ot", "UInt16"}},
           {"dem.jpg", {"-of", "JPEG", "-ot", "Byte", "-scale"}},
           {"dem.asc", {"-of", "AAIGrid"}},
           {"dem.nc", {"-of", "netCDF"}}}) {
    if (name == "dem.nc" && GDALGetDriverByName("netCDF") == nullptr)
      GTEST_SKIP() << "the last kind needs GDAL's netCDF driver";
    const std::string path = translate(dem, folder / name, flags);
    const std::string vrt = build_vrt(folder / "dem.vrt", {path});
    EXPECT_EQ(slope_of(path).cells.size, (Size{600, 500}));
    fs::resize_file(path, fs::file_size(path) * 9 / 10);
    expect_harmless_failure(path, name);
    expect_harmless_failure(vrt, "");
  }
}

// A table of points is still a table with its end missing, so the archive has to tell.
TEST_F(DamageAndFailures, ATruncatedArchiveOfPoints) {
  const std::string dem = write_dem(folder / "dem.tif", hillside({300, 300}));
  write_text("/vsigzip/" + folder / "dem.xyz.gz",
             read_bytes(translate(dem, folder / "dem.xyz", {})));
  fs::resize_file(folder / "dem.xyz.gz", fs::file_size(folder / "dem.xyz.gz") / 2);
  expect_harmless_failure(folder / "dem.xyz.gz", "to its end");
}

// libtiff misses the damage that makes a stream longer.
TEST_F(DamageAndFailures, DamageAnywhereInADeflateStreamIsNoticed) {
  for (const char* option : {"PREDICTOR=1", "PREDICTOR=2", "PREDICTOR=3", "ENDIANNESS=BIG"}) {
    const std::string good = read_bytes(write_dem(folder / "dem.tif", rough_ground({200, 100}),
                                                  {.options = {"COMPRESS=DEFLATE", option}}));
    for (std::size_t at = 2000; at + 50 < good.size(); at += good.size() / 20) {
      const std::string dem =
          write_text(folder / "dem.tif", std::string(good).replace(at, 50, 50, 'x'));
      EXPECT_THAT(refusal_of(dem), HasSubstr("damaged")) << option << " at " << at;
    }
  }
}

TEST_F(DamageAndFailures, CorruptMissingAndAlienInputs) {
  std::string bytes = read_bytes(write_dem(folder / "dem.tif", rough_ground({600, 500}),
                                           {.options = {"COMPRESS=DEFLATE", "PREDICTOR=3"}}));
  bytes.replace(bytes.size() / 2, 200, 200, 'x');
  expect_harmless_failure(write_text(folder / "corrupt.tif", bytes), "corrupt.tif");
  expect_harmless_failure(write_text(folder / "empty.tif", ""), "empty.tif");
  expect_harmless_failure(write_text(folder / "bad.zip", "PK"), "bad.zip");
  expect_harmless_failure(folder / "absent.tif", "absent.tif");

  const std::string vrt =
      build_vrt(folder / "outer.vrt", {build_vrt(folder / "inner.vrt", {folder / "dem.tif"})});
  fs::remove(folder / "dem.tif");
  expect_harmless_failure(vrt, "dem.tif");
}

TEST_F(DamageAndFailures, AFullDisk) {
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({900, 900}));
  expect_harmless_failure(dem, "limit on a file's size", "ulimit -f 500");
  expect_harmless_failure(dem, "out.tif: file too large", "ulimit -f 500",
                          {"--co", "COMPRESS=DEFLATE"});
  expect_harmless_failure(dem, "out.tif: file too large", "ulimit -f 500", {"--format", "COG"});
  expect_harmless_failure(dem, "out.tif", "ulimit -f 5000",
                          {"--format", "AAIGrid"});  // in GDAL's writer
}

TEST_F(DamageAndFailures, AbsurdSizesAreRefusedAtOnce) {
#ifdef CLINO_SHADOW_MEMORY
  const std::string cap = "true";  // a sanitizer reserves terabytes of addresses
#else
  const std::string cap = "ulimit -v 4000000";
#endif
  expect_harmless_failure(empty_vrt(2'000'000'000, 2'000'000'000), "limit of 2^46", cap);
  expect_harmless_failure(empty_vrt(8'000'000, 8'000'000), "free space", cap);
  expect_harmless_failure(empty_vrt(2'000'000'000, 1), "free space", cap,
                          {"--co", "BLOCKYSIZE=8192", "--co", "BLOCKXSIZE=256"});
}

TEST_F(DamageAndFailures, AHugeRasterWithNoCellsBehindItFailsBeforeItsOutputIsBegun) {
  const std::string raw = write_text(folder / "dem.bil", "abcd");
  write_text(folder / "dem.hdr", "NROWS 2\nNCOLS 2\nNBITS 8\n");
  const std::string vrt = translate(raw, folder / "dem.vrt", {"-outsize", "1000000", "1000000"});
  fs::remove(raw);
  // An output in no folder would be the error, were the output looked at first.
  const Options options{.input = {.cell_size = CellSize{1, 1}}};
  EXPECT_THROW(slope_file(vrt, folder / "no/such.tif", options), InputError);
}

TEST_F(DamageAndFailures, InterruptAndTerminate) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const auto job = start_long_job();
    job->signal(signal);
    EXPECT_EQ(job->wait().status, 128 + signal);
    EXPECT_EQ(read_bytes(out), "old");
    EXPECT_THAT(folder.names(), ElementsAre("big.vrt", "out.tif"));
  }
}

TEST_F(DamageAndFailures, ARivalIsTurnedAwayAndWhatAKilledRunLeftIsCleared) {
  const std::string dem = source_dir() / "data/cone.tif";
  const auto job = start_long_job();
  EXPECT_THAT([&] { slope_file(dem, out, overwrite); },
              ThrowsMessage<OutputError>(HasSubstr("Another run")));
  job->kill();
  EXPECT_EQ(job->wait().status, 128 + 9);
  EXPECT_EQ(read_bytes(out), "old");
  EXPECT_THAT(folder.names(), Contains(".out.tif.clino-tmp"));
  slope_file(dem, out, overwrite);
  EXPECT_THAT(folder.names(), ElementsAre("big.vrt", "out.tif"));
}

TEST_F(DamageAndFailures, NoFileOfTheInputIsWrittenOver) {
  const std::string dem = write_dem(folder / "dem.tif", hillside());
  const std::string inner = build_vrt(folder / "inner.vrt", {dem});
  const std::string envi = translate(dem, folder / "raw.bin", {"-of", "ENVI"});
  const std::string outer = build_vrt(folder / "outer.vrt", {inner, envi});
  const std::string zipped =
      write_text("/vsizip/" + folder / "dem.zip" + "/dem.tif", read_bytes(dem));
  const std::string asc = translate(dem, folder / "text.asc", {"-of", "AAIGrid"});
  std::error_code no_such_links;  // as on Windows
  fs::create_symlink("dem.tif", folder / "link.tif", no_such_links);
  if (no_such_links) fs::create_hard_link(dem, folder / "link.tif");
  fs::create_hard_link(dem, folder / "hard.tif");
  fs::copy_file(dem, folder / "next.tif.ovr");
  const auto before = contents();
  for (const auto& [input, output, format] : std::vector<std::array<std::string, 3>>{
           {dem, "dem.tif"},
           {dem, "./dem.tif"},
           {dem, "link.tif"},
           {folder / "link.tif", "dem.tif"},
           {dem, "hard.tif"},
           {outer, "dem.tif"},
           {outer, "inner.vrt", "GTiff"},
           {outer, "raw.hdr", "GTiff"},
           {zipped, "dem.zip", "GTiff"},
           {folder / "dem.zip", "dem.zip", "GTiff"},
           {asc, "text.prj", "GTiff"},
           {folder / "next.tif.ovr", "next.tif"},
           {envi, "raw.dat", "ENVI"}}) {  // whose own header would be raw.hdr
    const Options options{.output = {.format = format, .overwrite = true}};
    const auto run = [&, &from = input, &to = output] { slope_file(from, folder / to, options); };
    EXPECT_THAT(run, ThrowsMessage<OutputError>(HasSubstr("a file of the input")))
        << input << " to " << output;
  }
  EXPECT_EQ(contents(), before);
}

TEST_F(DamageAndFailures, AnExistingFileNeedsOverwriteEvenIfItAppearsMeanwhile) {
  const std::string dem = source_dir() / "data/cone.tif";
  const Options intruded{.progress = [&](double) { return !write_text(out, "theirs").empty(); }};
  EXPECT_THAT([&] { slope_file(dem, out, intruded); },
              ThrowsMessage<OutputError>(HasSubstr("--overwrite")));
  EXPECT_THAT([&] { slope_file(dem, out); }, ThrowsMessage<OutputError>(HasSubstr("--overwrite")));
  EXPECT_EQ(read_bytes(out), "theirs");
  EXPECT_THAT(folder.names(), ElementsAre("out.tif"));
}

TEST_F(DamageAndFailures, OnlyAFileInAFolderCanBeTheOutput) {
  fs::create_directory(folder / "d");
  for (const std::string& output :
       {folder / "d", folder / "no/such.tif", std::string("/vsimem/a.tif"), std::string()}) {
    EXPECT_THROW(slope_file((source_dir() / "data/cone.tif").string(), output, overwrite),
                 OutputError)
        << output;
  }
  EXPECT_THAT(folder.names(), ElementsAre("d"));
}

TEST_F(DamageAndFailures, ReplacingFollowsALinkKeepsTheModeAndDropsStaleSideFiles) {
  skip_unless_posix("modes, and links that any user may make");
  for (const char* name :
       {"out.tif", "out.tif.aux.xml", "out.tif.ovr", "out.tif.msk", "out.tif.notes"})
    write_text(folder / name, "old");
  fs::permissions(out, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("out.tif", folder / "link.tif");
  slope_file((source_dir() / "data/cone.tif").string(), folder / "link.tif", overwrite);
  EXPECT_THAT(folder.names(), ElementsAre("link.tif", "out.tif", "out.tif.notes"));
  EXPECT_TRUE(fs::is_symlink(folder / "link.tif"));
  EXPECT_EQ(fs::status(out).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(read_raster(out).size, (Size{161, 121}));
}

TEST_F(DamageAndFailures, FilesThatHaveMovedAreTakenBackIfALaterOneCannot) {
  for (const char* name : {"out.tif", "out.tif.aux.xml", "out.tif.ovr"})
    write_text(folder / name, "old");
  {
    Commit commit{InputFiles()};
    for (const char* name : {"out.tif", "fresh", "last"})
      commit.stage({folder / name, true}).write("new");
    // This comes after every check.
    commit.before_replacing([&] { fs::create_directories(folder / "last/theirs"); });
    EXPECT_THAT([&] { commit.publish({}); },
                ThrowsMessage<OutputError>(HasSubstr("is a directory")));
  }
  EXPECT_THAT(folder.names(), ElementsAre("last", "out.tif", "out.tif.aux.xml", "out.tif.ovr"));
  EXPECT_EQ(read_bytes(out) + read_bytes(out + ".aux.xml") + read_bytes(out + ".ovr"), "oldoldold");
  EXPECT_TRUE(fs::exists(folder / "last/theirs"));
}

TEST_F(DamageAndFailures, AJobThatIsCancelledAtAnyCallOfItsProgressChangesNothing) {
  const std::string dem = source_dir() / "data/cone.tif";
  Options options{.output = {.overwrite = true, .also = {{"tri", folder / "tri.asc"}}},
                  .questions = {.report = folder / "r.gpkg"}};
  slope_file(dem, out, options);
  const auto before = contents();
  options.questions.classes = {10};
  int cancelled = 0;
  for (bool done = false; !done;) {
    options.progress = [left = cancelled](double) mutable { return left-- > 0; };
    try {
      slope_file(dem, out, options);
      done = true;
    } catch (const Cancelled&) {
      ++cancelled;
      ASSERT_TRUE(contents() == before) << "at call " << cancelled;
    }
  }
  EXPECT_GT(cancelled, 8);
  EXPECT_FALSE(contents() == before);
}

TEST(Uploads, PartsGrowSoThatTheLargestObjectFitsInTenThousand) {
  constexpr std::uint64_t gibibyte = 1 << 30;
  EXPECT_EQ(part_mebibytes(400 * gibibyte, 50, 10'000), 50U);
  EXPECT_EQ(part_mebibytes(500 * gibibyte, 50, 10'000), 52U);    // 51.2 is needed
  EXPECT_EQ(part_mebibytes(5120 * gibibyte, 50, 10'000), 525U);  // 524.3
}

TEST_F(DamageAndFailures, TheLibraryPrintsNothingAndLeavesGdalsSettingsAlone) {
  const auto settings = [] {
    return std::tuple(take_strings(CPLGetConfigOptions()),
                      take_strings(CPLGetThreadLocalConfigOptions()), GDALGetCacheMax64());
  };
  const auto before = settings();
  ::testing::internal::CaptureStderr();
  EXPECT_THROW(slope_file((source_dir() / "tests/cases/truncated.tif").string(), out), InputError);
  slope_file((source_dir() / "tests/cases/sinusoidal.tif").string(), out,
             {.output = {.format = "COG"}});
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(settings(), before);
}

}  // namespace
}  // namespace clino::testing
