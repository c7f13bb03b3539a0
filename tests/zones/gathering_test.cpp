// Weighted cells and percentiles as a GPU gathers them: the CPU's answers to the last digit. Each
// test runs the GPU's code on the host, and on a GPU if there is one.

#include "jobs/file_job.hpp"
#include "kernels/catalogue.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/emulated_gpu.hpp"
#include "tests/support/shapes.hpp"
#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

class GpuWeightedTotals : public OnEachDevice {
 protected:
  // With no `output`, the statistics of slope.
  std::string answers_on(Device device, const std::string& input, Options options,
                         const std::string& output = "", const char* product = "slope") {
    options.execution.device = device;
    options.output.overwrite = !output.empty();
    return answers_in(run_file_job(input,
                                   output.empty()
                                       ? stats_request(options)
                                       : raster_request(product_named(product), output, options),
                                   machine_with_gpu(GetParam(), counts)));
  }

  void expect_alike(const std::string& input, const Options& options,
                    const std::string& output = "", const char* product = "slope") {
    EXPECT_EQ(answers_on(Device::cuda, input, options, output, product),
              answers_on(Device::cpu, input, options, output, product));
  }

  std::string compressed(const Raster<double>& heights) {
    DemFile file = at_origin;
    file.options = {"TILED=YES", "COMPRESS=DEFLATE"};
    return write_dem(folder / "dem.tif", heights, file);
  }

  Folder folder;
  GpuCounts counts;
};
CLINO_ON_EACH_DEVICE(GpuWeightedTotals);

TEST_P(GpuWeightedTotals, OfPolygonsLinesAndPointsForEachKindOfValue) {
  const Size size{150, 140};
  const std::string dem = compressed(rough_ground(size));
  std::vector<std::string> shapes = random_shapes(size);
  shapes.insert(shapes.end(), {"MULTIPOINT(55 -55,56 -57,900 -1200)", "POINT(-40 -5)"});
  Options options{.output = {.creation_options = {"COMPRESS=DEFLATE"}},
                  .questions = {.classes = {-1, 3, 90},
                                .zones = write_shapes(folder / "zones.csv", shapes),
                                .measure = {"elevation", "aspect"},
                                .percentiles = {0, 25, 50, 100},
                                .coverage = Coverage::exact}};
  expect_alike(dem, options, folder / "o.tif", "tpi");
  options.questions.classes = {};
  options.output.precision = 0.5;
  expect_alike(dem, options, folder / "o.tif", "aspect");
  options.questions.where = {"aspect=300..180"};
  options.questions.zone_field = "name";
  expect_alike(dem, options, folder / "o.tif");
  options.questions.percentiles = {};
  expect_alike(dem, options, folder / "o.tif");
  EXPECT_EQ(counts.gathered, 4);
}

// Flat ground carries a bin's weight past 32 bits, and the heights need several turns.
TEST_P(GpuWeightedTotals, OfAZoneThatTakesSeveralBatches) {
  Raster<double> heights = rough_ground({1100, 600});
  fill_cells(heights.view().part({0, 0, 400, 400}), -900.0);
  expect_alike(
      compressed(heights),
      {.questions = {.zones = write_shapes(folder / "zones.csv",
                                           {"POLYGON((3 -3,3 -5997,10997 -5990,10997 -3,3 -3))"}),
                     .measure = {"elevation"},
                     .percentiles = {5, 24, 25, 60, 99.99},
                     .coverage = Coverage::exact}});
  EXPECT_EQ(counts.gathered, 1);
}

TEST_P(GpuWeightedTotals, LeaveOutTheRowsThatTilesShare) {
  const Country country({41, 41}, Country::grid(2, 2, {21, 21}, 1),
                        {.options = {"COMPRESS=DEFLATE"}});
  const Options options{.output = {.creation_options = {"COMPRESS=DEFLATE"}},
                        .questions = {.percentiles = {1, 10, 25, 50, 75, 90, 99}}};
  EXPECT_EQ(answers_on(Device::cuda, country.tiles, options, country.out),
            answers_on(Device::cpu, country.whole_dem, options, folder / "o.tif"));
  EXPECT_EQ(counts.gathered, 4);
}

TEST_P(GpuWeightedTotals, AreLeftToTheHostIfValuesAreFarApartOrZonesLieTooDeep) {
  const std::string dem = compressed(tabulate<double>(
      {90, 70}, [](Index x, Index y) { return 30 * std::sin(static_cast<double>(x * x * y)); }));
  expect_alike(dem, {.stencil = {.units = Units::percent},
                     .input = {.z_factor = 1e6},
                     .questions = {.percentiles = {1, 50, 99}}});
  EXPECT_EQ(counts.declined, 1);

  const std::vector<std::string> alike(400, "POLYGON((0 0,0 -700,900 -700,900 0,0 0))");
  expect_alike(dem, {.questions = {.zones = write_shapes(folder / "zones.csv", alike),
                                   .percentiles = {50}}});
  EXPECT_EQ(counts.declined, 2);
  EXPECT_EQ(counts.gathered, 0);
}

TEST_P(GpuWeightedTotals, RefuseValuesThatAreTooLargeToWeigh) {
  const std::string dem = compressed(rough_ground({20, 20}));
  const Options options{
      .stencil = {.units = Units::percent},
      .input = {.z_factor = 1e12},
      .questions = {.zones = write_shapes(folder / "zones.csv", {"LINESTRING(5 -5,150 -160)"})}};
  for (const Device device : {Device::cpu, Device::cuda}) {
    EXPECT_THAT([&] { answers_on(device, dem, options); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("too large")));
  }
}

}  // namespace
}  // namespace clino::testing
