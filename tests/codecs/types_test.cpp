// --type, --scale, --nodata and --colors, by the CPU's encoder and by the GPU's.

#include "jobs/file_job.hpp"
#include "kernels/catalogue.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/emulated_gpu.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct StoredTypes : OnEachDevice {
  void write(const std::string& product, const std::string& name, const Options& options,
             bool on_gpu) {
    Options all = options;
    all.output.overwrite = true;
    all.execution.device = on_gpu ? Device::cuda : Device::cpu;
    run_file_job(dem, raster_request(product_named(product), folder / name, all),
                 machine_with_gpu(GetParam(), counts));
  }

  Folder folder;
  std::string dem = write_dem(folder / "dem.tif", rough_ground({301, 270}));
  GpuCounts counts;
};
CLINO_ON_EACH_DEVICE(StoredTypes);

TEST_P(StoredTypes, HoldTheNearestStepInEveryLayout) {
  struct Case {
    const char* product;
    OutputOptions output;
    GDALDataType type;
    double nodata;
  };
  for (Case one : std::vector<Case>{
           {"slope", {.type = CellType::int16, .scale = 0.01}, GDT_Int16, -32768},
           {"tpi", {.type = CellType::int16, .scale = 0.001, .nodata = 32767}, GDT_Int16, 32767},
           {"aspect", {.type = CellType::uint16, .scale = 0.01}, GDT_UInt16, 65535},
           {"slope", {.type = CellType::byte}, GDT_Byte, 255},
           {"slope", {.nodata = NAN}, GDT_Float32, NAN}}) {
    write(one.product, "plain.tif", {}, false);
    const double scale = one.output.scale.value_or(1);
    Raster<float> expected = read_raster(folder / "plain.tif");
    for (float& cell : expected.cells)
      cell =
          one.type == GDT_Float32 ? cell : static_cast<float>(std::nearbyint(cell / scale) + 0.0);
    if (std::string_view(one.product) == "aspect")
      std::ranges::replace(expected.cells, static_cast<float>(360 / scale), 0.0F);
    for (const char* format : {"GTiff", "COG"}) {
      one.output.format = format;
      one.output.creation_options = {"COMPRESS=DEFLATE",
                                     *format == 'C' ? "PREDICTOR=YES" : "PREDICTOR=1"};
      if (*format == 'C') one.output.creation_options.emplace_back("BLOCKSIZE=128");
      std::vector<Raster<float>> overviews;
      for (const bool on_gpu : {false, true}) {
        const int encoded = counts.encoded;
        write(one.product, "o.tif", {.output = one.output}, on_gpu);
        EXPECT_EQ(counts.encoded > encoded, on_gpu);
        const Dataset file = open_file(folder / "o.tif");
        GDALRasterBandH band = GDALGetRasterBand(file.get(), 1);
        EXPECT_EQ(GDALGetRasterDataType(band), one.type);
        EXPECT_EQ(GDALGetRasterScale(band, nullptr), scale);
        EXPECT_THAT(GDALGetRasterNoDataValue(band, nullptr),
                    ::testing::NanSensitiveDoubleEq(one.nodata));
        EXPECT_TRUE(same_bits(read_band(band), expected)) << one.product << format << on_gpu;
        std::array<double, 2> range{};
        EXPECT_EQ(GDALComputeRasterMinMax(band, FALSE, range.data()), CE_None);
        EXPECT_FLOAT_EQ(CPLAtof(GDALGetMetadataItem(band, "STATISTICS_MAXIMUM", nullptr)),
                        range[1]);
        if (*format == 'C') overviews.push_back(read_band(GDALGetOverview(band, 1)));
      }
      EXPECT_TRUE(overviews.empty() || same_bits(overviews[0], overviews[1]));
    }
  }
}

TEST_P(StoredTypes, AValueThatDoesNotFitOrIsNodataFailsTheJob) {
  for (const bool on_gpu : {false, true}) {
    Options options{.output = {.creation_options = {"COMPRESS=DEFLATE"}, .type = CellType::byte}};
    EXPECT_THAT([&] { write("aspect", "o.tif", options, on_gpu); },
                ThrowsMessage<OutputError>(HasSubstr("does not fit Byte")));
    options.output.scale = 2;
    options.output.nodata = 90;
    EXPECT_THAT([&] { write("aspect", "o.tif", options, on_gpu); },
                ThrowsMessage<OutputError>(HasSubstr("--nodata")));
  }
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif"));
}

TEST_P(StoredTypes, AClassWithNoColourIsTransparent) {
  write("slope", "plain.tif", {}, false);
  Raster<float> expected = read_raster(folder / "plain.tif");
  for (float& cell : expected.cells) cell = cell >= 4 ? 3 : cell >= 2 ? 2 : cell >= 0 ? 1 : NAN;
  Options options{.output = {.format = "COG",
                             .creation_options = {"COMPRESS=DEFLATE"},
                             .colors = {"none", "Yellow", "#f08c28"}},
                  .questions = {.classes = {2, 4}}};
  for (const bool on_gpu : {false, true}) {
    write("slope", "o.tif", options, on_gpu);
    EXPECT_TRUE(same_bits(read_raster(folder / "o.tif"), expected));
    const Dataset file = open_file(folder / "o.tif");
    const GDALColorEntry* colour =
        GDALGetColorEntry(GDALGetRasterColorTable(GDALGetRasterBand(file.get(), 1)), 3);
    EXPECT_THAT((std::array{colour->c1, colour->c2, colour->c3}), ElementsAre(0xF0, 0x8C, 0x28));
    EXPECT_EQ(GDALGetColorEntry(GDALGetRasterColorTable(GDALGetRasterBand(file.get(), 1)), 1)->c4,
              0);
  }

  options.output = {.colors = options.output.colors};
  write("slope", "o.mbtiles", options, false);
  const Dataset tiles = open_file(folder / "o.mbtiles");
  ASSERT_GT(GDALGetOverviewCount(GDALGetRasterBand(tiles.get(), 1)), 0);
  std::array<Raster<float>, 4> rgba;
  for (int k = 0; k < 4; ++k)
    rgba.at(k) = read_band(GDALGetOverview(GDALGetRasterBand(tiles.get(), k + 1), 0));
  std::set<std::array<float, 4>> seen;
  for (std::size_t k = 0; k < rgba[0].cells.size(); ++k) {
    if (rgba[3].cells[k] > 0)
      seen.insert({rgba[0].cells[k], rgba[1].cells[k], rgba[2].cells[k], rgba[3].cells[k]});
  }
  EXPECT_THAT(seen, ElementsAre(ElementsAre(0xF0, 0x8C, 0x28, 255), ElementsAre(255, 255, 0, 255)));
  EXPECT_GT(std::ranges::count(rgba[3].cells, 0.0F), 0);
}

}  // namespace
}  // namespace clino::testing
