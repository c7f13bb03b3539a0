// From file to file with a GPU's codecs: the CPU's bits, errors and warnings. Each test runs those
// codecs on the host, and on a GPU if there is one.

#include <fmt/ranges.h>

#include <random>

#include "core/pipeline/standby_backend.hpp"
#include "jobs/file_job.hpp"
#include "kernels/catalogue.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/emulated_gpu.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

using Words = std::vector<std::string>;

const Words packed{"COMPRESS=DEFLATE", "PREDICTOR=3"};
const Words packed_tiles{"COMPRESS=DEFLATE", "PREDICTOR=3", "TILED=YES"};

::testing::AssertionResult same_at_every_level(const std::string& one, const std::string& other) {
  const Dataset a = open_file(one);
  const Dataset b = open_file(other);
  GDALRasterBandH first = GDALGetRasterBand(a.get(), 1);
  GDALRasterBandH second = GDALGetRasterBand(b.get(), 1);
  if (GDALGetOverviewCount(first) != GDALGetOverviewCount(second))
    return ::testing::AssertionFailure() << "their overviews differ in number";
  for (int k = 0; k < GDALGetOverviewCount(first); ++k) {
    auto same =
        same_bits(read_band(GDALGetOverview(first, k)), read_band(GDALGetOverview(second, k)));
    if (!same) return same << " in overview " << k;
  }
  return same_bits(read_band(first), read_band(second));
}

class GpuCodecs : public OnEachDevice {
 protected:
  Report on_gpu(const std::string& input, const std::string& output, Options options,
                const char* product = "slope") {
    options.execution.device = Device::cuda;
    options.output.overwrite = true;
    return run_file_job(input, raster_request(product_named(product), output, options),
                        machine_with_gpu(GetParam(), counts, gpu_memory));
  }

  static Report on_cpu(const std::string& input, const std::string& output, Options options,
                       const char* product = "slope") {
    options.execution.device = Device::cpu;
    options.output.overwrite = true;
    return run_file_job(input, raster_request(product_named(product), output, options),
                        this_machine());
  }

  ::testing::AssertionResult alike(const std::string& input, const Options& options,
                                   const char* product = "slope") {
    const Report gpu = on_gpu(input, folder / "gpu.tif", options, product);
    const Report cpu = on_cpu(input, folder / "cpu.tif", options, product);
    EXPECT_EQ(answers_in(gpu), answers_in(cpu));
    EXPECT_EQ(gpu.warnings, cpu.warnings);
    return same_at_every_level(folder / "gpu.tif", folder / "cpu.tif");
  }

  static Options writing(Words creation_options) {
    Options options;
    options.output.creation_options = std::move(creation_options);
    return options;
  }

  Folder folder;
  GpuCounts counts;
  Index gpu_memory = Index{4} << 30;
};
CLINO_ON_EACH_DEVICE(GpuCodecs);

TEST_P(GpuCodecs, DecodeEveryTypePredictorAndLayout) {
  const std::array types{GDT_Byte,   GDT_Int16,   GDT_UInt16, GDT_Int32,
                         GDT_UInt32, GDT_Float32, GDT_Float64};
  for (unsigned seed = 0; seed < 63; ++seed) {
    std::mt19937 random(seed);
    const GDALDataType type = types.at(seed % 7);
    const int predictor =
        1 + static_cast<int>(seed / 7 % (GDALDataTypeIsFloating(type) != 0 ? 3 : 2));
    DemFile file{.type = type,
                 .nodata = 77,
                 .options = {seed < 21   ? "COMPRESS=DEFLATE"
                             : seed < 42 ? "COMPRESS=ZSTD"
                                         : "COMPRESS=LZW",
                             fmt::format("PREDICTOR={}", predictor)}};
    const bool tiled = random() % 2 == 0;
    file.options.push_back(fmt::format("BLOCKYSIZE={}", (1 + random() % 9) * (tiled ? 16 : 1)));
    if (tiled)
      file.options.insert(file.options.end(),
                          {"TILED=YES", fmt::format("BLOCKXSIZE={}", 16 + 16 * (random() % 9))});
    Raster<double> heights = rough_ground(
        {static_cast<Index>(30 + random() % 200), static_cast<Index>(30 + random() % 100)});
    const double lowest = GDALDataTypeIsSigned(type) != 0 ? -450 : 1;
    for (double& height : heights.cells)
      height = std::isnan(height) ? 77 : lowest + std::fmod(std::abs(height) * 9, 200);
    SCOPED_TRACE(fmt::format("{} {}", GDALGetDataTypeName(type), fmt::join(file.options, " ")));
    EXPECT_TRUE(alike(write_dem(folder / "dem.tif", heights, file), {}));
  }
  EXPECT_EQ(counts.decoded, 63);
}

TEST_P(GpuCodecs, EncodeEveryKindOfOutputAndItsOverviews) {
  int jobs = 0;
  for (const Size size : {Size{384, 256}, {301, 258}, {259, 131}}) {
    Raster<double> heights = rough_ground(size);
    fill_cells(heights.view().part({0, 0, 140, 130}), double{NAN});
    const std::string dem = write_dem(folder / "dem.tif", heights, {.options = packed_tiles});
    for (const char* product : {"slope", "aspect", "hillshade"}) {
      for (const char* predictor : {"NO", "STANDARD", "YES"}) {
        Options options =
            writing({"COMPRESS=DEFLATE", fmt::format("PREDICTOR={}", predictor), "BLOCKSIZE=128"});
        options.output.format = "COG";
        if (jobs % 2 == 0) options.output.creation_options.emplace_back("SPARSE_OK=TRUE");
        if (jobs % 9 == 1) options.output.precision = 0.01;
        if (jobs % 9 == 0 && jobs > 0) options.questions.classes = {10, 20, 30};
        EXPECT_TRUE(alike(dem, options, product)) << "job " << jobs;
        ++jobs;
      }
    }
  }
  EXPECT_EQ(counts.encoded, jobs);
}

TEST_P(GpuCodecs, WindowsHaveNoSeamsRoundTheWorldAndOverviewsAreEncodedThereToo) {
  gpu_memory = 40 << 20;
  const Size size{2500, 900};
  const DemFile world{.crs = "EPSG:4326",
                      .transform = {{-180, 360.0 / 2500, 0, 60, 0, -0.1}},
                      .options = packed_tiles};
  EXPECT_TRUE(alike(write_dem(folder / "world.tif", rough_ground(size), world), writing(packed)));
  EXPECT_GT(counts.decoded, 2);

  counts.encoded = 0;
  gpu_memory = Index{1} << 30;
  Options cog = writing({"COMPRESS=DEFLATE"});
  cog.output.format = "COG";
  const auto steps =
      tabulate<double>({4101, 2051}, [](Index x, Index y) { return 1 + x / 9 * (y / 50 % 4); });
  EXPECT_TRUE(
      alike(write_dem(folder / "dem.tif", steps, {.options = packed_tiles}), cog, "hillshade"));
  EXPECT_EQ(counts.encoded, 4);
}

TEST_P(GpuCodecs, EachSideFallsBackByItself) {
  const Raster<double> heights = rough_ground({300, 280});
  const std::string packbits =
      write_dem(folder / "packbits.tif", heights, {.options = {"COMPRESS=PACKBITS"}});
  const std::string big_endian =
      write_dem(folder / "big.tif", heights, {.options = {"COMPRESS=DEFLATE", "ENDIANNESS=BIG"}});
  for (const std::string& dem : {packbits, big_endian}) EXPECT_TRUE(alike(dem, writing(packed)));
  EXPECT_EQ(std::pair(+counts.decoded, +counts.encoded), std::pair(0, 2));

  const std::string dem = write_dem(folder / "dem.tif", heights, {.options = packed});
  for (const Words& output : {Words{"COMPRESS=ZSTD"}, Words{"COMPRESS=DEFLATE", "ZLEVEL=9"}}) {
    EXPECT_TRUE(alike(dem, writing(output)));
    EXPECT_EQ(read_bytes(folder / "gpu.tif"), read_bytes(folder / "cpu.tif"));
  }
  EXPECT_EQ(std::pair(+counts.decoded, +counts.encoded), std::pair(2, 2));
}

TEST_P(GpuCodecs, TheCheckAndThePreviewSeeTheCells) {
  const std::string dem =
      write_dem(folder / "dem.tif", rough_ground({300, 280}), {.options = packed});
  Options options = writing(packed);
  options.check = true;
  options.output.precision = 0.5;
  options.output.preview = folder / "gpu.png";
  const CheckResult check = on_gpu(dem, folder / "out.tif", options).check.value();
  EXPECT_TRUE(check.passed());
  EXPECT_EQ(check.cells, 300 * 280);
  options.output.preview = folder / "cpu.png";
  on_cpu(dem, folder / "out.tif", options);
  EXPECT_EQ(read_bytes(folder / "gpu.png"), read_bytes(folder / "cpu.png"));
  EXPECT_EQ(std::pair(+counts.decoded, +counts.encoded), std::pair(1, 1));
}

TEST_P(GpuCodecs, DamageGetsTheCpusErrorAndHarmsNoLaterJob) {
  const auto outcome = [&](auto job) {
    try {
      job();
      return std::string();
    } catch (const InputError& error) {
      return std::string(error.what());
    }
  };
  for (const char* codec : {"COMPRESS=DEFLATE", "COMPRESS=ZSTD", "COMPRESS=LZW"}) {
    const std::string sound =
        read_bytes(write_dem(folder / "sound.tif", rough_ground({300, 200}),
                             {.options = {codec, "PREDICTOR=3", "TILED=YES"}}));
    for (unsigned seed = 0; seed < 12; ++seed) {
      std::mt19937 random(seed);
      std::string bytes = sound;
      const std::size_t at = 1000 + random() % (bytes.size() - 2000);
      for (std::size_t k = 0; k <= seed * seed; ++k)
        bytes[at + k] = static_cast<char>(bytes[at + k] ^ (1 + random() % 255));
      const std::string dem = write_text(folder / "dem.tif", bytes);
      const std::string error = outcome([&] { on_cpu(dem, folder / "cpu.tif", writing(packed)); });
      EXPECT_EQ(outcome([&] { on_gpu(dem, folder / "gpu.tif", writing(packed)); }), error);
      if (error.empty()) {  // ZSTD has no checksum
        EXPECT_TRUE(same_at_every_level(folder / "gpu.tif", folder / "cpu.tif"));
      }
    }
  }
  EXPECT_GE(counts.declined, 12);
  EXPECT_TRUE(alike(folder / "sound.tif", writing(packed)));
}

TEST_P(GpuCodecs, TheCpuTakesOverAtAnyHandOffAndCountsNothingTwice) {
  const std::string dem =
      write_dem(folder / "dem.tif", rough_ground({300, 280}), {.options = packed_tiles});
  const Report expected = on_cpu(dem, folder / "cpu.tif", writing(packed));
  const DevicePolicy real = machine_with_gpu(GetParam(), counts);
  for (int calls = 0; calls < 3; ++calls) {
    counts.calls_until_failure = calls;
    Warnings warnings;
    DevicePolicy machine = real;
    machine.cpu = [&] {
      return std::make_unique<StandbyBackend>([&] { return real.cuda(0); }, real.cpu(), warnings);
    };
    const std::string output = folder / fmt::format("{}.tif", calls);
    const Report report =
        run_file_job(dem, raster_request(product_named("slope"), output, writing(packed)), machine);
    EXPECT_THAT(warnings.all(), ::testing::ElementsAre(::testing::HasSubstr("planted")));
    EXPECT_EQ(answers_in(report), answers_in(expected));
    EXPECT_TRUE(same_at_every_level(output, folder / "cpu.tif"));
  }
}

TEST_P(GpuCodecs, UnmarkedFillsAreWarnedOfAndAbsentBlocksStayAbsent) {
  Raster<double> heights = rough_ground({600, 300});
  fill_cells(heights.view().part({256, 0, 256, 300}), -9999.0);
  EXPECT_TRUE(
      alike(write_dem(folder / "fills.tif", heights, {.options = packed_tiles}), writing(packed)));
  EXPECT_EQ(counts.declined, 1);

  DemFile sparse{.nodata = -9999, .options = packed_tiles};
  sparse.options.emplace_back("SPARSE_OK=TRUE");
  EXPECT_TRUE(alike(write_dem(folder / "sparse.tif", heights, sparse), writing(packed)));
  EXPECT_EQ(counts.decoded, 1);
  const Dataset result = open_file(folder / "gpu.tif");
  EXPECT_EQ(GDALGetMetadataItem(GDALGetRasterBand(result.get(), 1), "BLOCK_SIZE_1_0", "TIFF"),
            nullptr);
}

TEST_P(GpuCodecs, TilesOfAnyTypeMakeAMosaicOrAFolder) {
  std::vector<Rect> areas = Country::grid(3, 2, {101, 81}, 1);
  areas.erase(areas.begin() + 1);
  const Country country({301, 161}, areas, {.options = packed_tiles});
  const auto in_halves = [](GDALDatasetH dataset) {
    EXPECT_EQ(GDALSetRasterScale(GDALGetRasterBand(dataset, 1), 0.5), CE_None);
  };
  country.write_tile(
      2, {.type = GDT_Int16, .nodata = -1, .options = {"COMPRESS=ZSTD"}, .finish = in_halves},
      [](double height) { return std::isnan(height) ? -1 : 2 * height; });
  EXPECT_TRUE(alike(country.tiles, writing(packed)));
  EXPECT_EQ(answers_in(on_gpu(country.tiles, folder / "gpu/", writing(packed))),
            answers_in(on_cpu(country.tiles, folder / "cpu/", writing(packed))));
  EXPECT_TRUE(same_at_every_level(folder / "gpu/slope.vrt", folder / "cpu/slope.vrt"));
  EXPECT_EQ(std::pair(+counts.decoded, +counts.encoded), std::pair(6, 6));

  std::string damaged = read_bytes(country.tiles + Country::name(4));
  damaged[damaged.size() / 2] ^= 1;
  write_text(country.tiles + Country::name(4), damaged);
  EXPECT_THROW(on_gpu(country.tiles, folder / "gpu/", writing(packed)), TilesError);
  EXPECT_THROW(on_cpu(country.tiles, folder / "cpu/", writing(packed)), TilesError);
  EXPECT_TRUE(same_at_every_level(folder / "gpu/t1003.tif", folder / "cpu/t1003.tif"));
}

}  // namespace
}  // namespace clino::testing
