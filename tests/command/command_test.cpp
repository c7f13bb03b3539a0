// What a person or a script sees of the command.

#include <fcntl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "kernels/backends.hpp"
#include "tests/support/command.hpp"
#include "tests/support/compute.hpp"

namespace clino::testing {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Strings = std::vector<std::string>;

class CommandLine : public ::testing::Test {
 protected:
  Outcome slope(Strings flags, const std::string& prelude = "true") {
    flags.insert(flags.begin(), {"slope", dem, out});
    return run_clino(flags, prelude);
  }

  Folder folder;
  std::string dem = source_dir() / "data/jacksboro.tif";
  std::string out = folder / "out.tif";
};

TEST_F(CommandLine, EndsWithASummaryOnStderrUnlessQuiet) {
  const Outcome outcome = slope({});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(
      outcome.err,
      ::testing::MatchesRegex(".*out.tif: 403 x 344 .*ground distances, heights in m; cpu .* s\n"));
  EXPECT_EQ(slope({"--overwrite", "--quiet"}).err, "");
}

TEST_F(CommandLine, JsonIsOneObjectOnSuccessAndOnFailure) {
  dem = source_dir() / "tests/cases/feet_untagged.tif";
  const json report = json::parse(slope({"--json", "--check"}).out);
  EXPECT_EQ(report["device"], "cpu");
  EXPECT_EQ(report["distance"], "map");
  EXPECT_THAT(report["warnings"].get<Strings>(), ::testing::ElementsAre(HasSubstr("--z-unit")));
  EXPECT_THAT(report["check"]["max_difference"].get<double>(),
              AllOf(::testing::Gt(0), ::testing::Lt(1e-4)));
  EXPECT_THAT(json::parse(slope({"--json"}).out)["error"].get<std::string>(),
              HasSubstr("--overwrite"));
}

TEST_F(CommandLine, FlagsReachTheLibrary) {
  ASSERT_EQ(slope({"--units",     "Percent",     "--method",     "zevenbergen-thorne",
                   "--edges",     "nodata",      "--voids",      "propagate",
                   "--band",      "1",           "--src-nodata", "500",
                   "--cell-size", "70,90",       "--z-unit",     "ft",
                   "--z-factor",  "-2",          "--co",         "COMPRESS=ZSTD",
                   "--co",        "PREDICTOR=3", "--precision",  "0.1",
                   "--threads",   "3",           "--memory",     "0.5GiB"})
                .status,
            0);
  const Options same{
      .stencil = {Units::percent, Method::zevenbergen_thorne, Edges::nodata, Voids::propagate},
      .input = {.nodata = 500, .cell_size = CellSize{70, 90}, .z_unit = "ft", .z_factor = -2},
      .output = {.precision = 0.1}};
  EXPECT_TRUE(same_bits(read_raster(out), slope_of(dem, same).cells));
}

TEST_F(CommandLine, WrongUsageIsStatusTwoAndNamesTheFlag) {
  for (const Strings& flags : std::vector<Strings>{{"--units", "furlongs"},
                                                   {"--threads", "0"},
                                                   {"--threads", "2x"},
                                                   {"--device", "cuda:x"},
                                                   {"--device", "tpu"},
                                                   {"--memory", "lots"},
                                                   {"--band", "0"},
                                                   {"--z-factor", "0"},
                                                   {"--cell-size", "1,"},
                                                   {"--precision", "-1"},
                                                   {"--rgb", "mapbox", "--band", "1"},
                                                   {"--co", "X=1"},
                                                   {"--nonesuch"}}) {
    const Outcome outcome = slope(flags);
    EXPECT_EQ(outcome.status, 2) << flags.front();
    EXPECT_THAT(outcome.err, HasSubstr(flags.front()));
  }
  EXPECT_EQ(run_clino({}).status, 2);
  EXPECT_EQ(run_clino({"slope", dem}).status, 2);
  EXPECT_THAT(folder.names(), IsEmpty());
}

// Opposite corners millions high cancel in Float32, and take their neighbours' digits with them.
TEST_F(CommandLine, AFailedCheckIsStatusThree) {
  Raster<double> spiked = hillside();
  spiked.at(4, 4) = spiked.at(6, 6) = 3e7;
  dem = write_dem(folder / "spiked.tif", spiked);
  const Outcome outcome = slope({"--check", "--json", "--trust-heights"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("column 5, row 5"));
  EXPECT_EQ(json::parse(outcome.out)["check"]["passed"], false);
}

TEST_F(CommandLine, WithNoGpuCudaIsAnErrorAndAutoIsTheCpu) {
  const std::string hidden = "export CUDA_VISIBLE_DEVICES=";
  const Outcome outcome = slope({"--device", "cuda"}, hidden);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("no usable GPU"), HasSubstr("--device cpu")));
  EXPECT_THAT(folder.names(), IsEmpty());
  EXPECT_EQ(json::parse(slope({"--device", "auto", "--json"}, hidden).out)["device"], "cpu");
}

TEST_F(CommandLine, DevicesHelpAndVersion) {
  EXPECT_THAT(run_clino({"devices"}).out, AllOf(HasSubstr("cpu "), HasSubstr("cuda")));
  EXPECT_EQ(json::parse(run_clino({"devices", "--json"}).out)["gpus"].size(),
            find_gpus().found.size());
  EXPECT_THAT(run_clino({"slope", "--help"}).out,
              AllOf(HasSubstr("--edges"), HasSubstr("Examples:")));
  EXPECT_EQ(run_clino({"--version"}).out,
            fmt::format("clino {}\nGDAL {}\n", version(), GDAL_RELEASE_NAME));
}

TEST_F(CommandLine, ATerminalGetsAProgressBar) {
#ifdef _WIN32
  skip_unless_posix("pseudo-terminals");
#else
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  write_text(folder / "long.vrt",
             "<VRTDataset rasterXSize='30000' rasterYSize='60000'><VRTRasterBand dataType='Byte' "
             "band='1'/></VRTDataset>");
  Command job(
      {"slope", folder / "long.vrt", out, "--cell-size", "1", "--check", "--co", "COMPRESS=ZSTD"},
      fmt::format("exec 2>{}", ptsname(terminal)));
  std::string shown;
  for (char next = 0; !shown.ends_with('%') && read(terminal, &next, 1) == 1;) shown += next;
  job.signal(SIGTERM);
  job.wait();
  close(terminal);
  EXPECT_THAT(shown, ::testing::ContainsRegex("\\[#*-+\\] [0-9]+%"));
#endif
}

}  // namespace
}  // namespace clino::testing
