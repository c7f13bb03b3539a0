// What one pass over an open terrain can be asked for.

#include <gmock/gmock.h>

#include <thread>

#include "io/open_dem.hpp"
#include "jobs/arrays/array_sink.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/file_job.hpp"
#include "jobs/job.hpp"
#include "kernels/catalogue.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using Passes = OnEachDevice;
CLINO_ON_EACH_DEVICE(Passes);

TEST_P(Passes, ProductsOfDifferentReachesShareOneAndKeepTheBitsOfTheirOwnJobs) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", rough_ground({700, 600}));
  const std::vector<std::pair<std::string, Stencil>> wanted{
      {"slope", {}},
      {"slope", {.over = Over{31, 9}}},
      {"tri", {}},
      {"curvature", {.curvature = CurvatureKind::plan, .over = Over{5, 5}}},
      {"roughness", {.over = Over{3, 17}}}};
  Warnings warnings;
  Options options = on_device({.check = true});
  options.stencil.over = {31, 17};  // the longest reach, for which the region is cut
  const Request request = array_request({"slope"}, options);
  const OpenTerrain terrain(open_dem(dem, request.open_options(warnings)), request, warnings);

  for (const Rect& cells : {Rect{0, 0, 700, 600}, {3, 250, 690, 349}}) {
    Job job(terrain, {}, warnings);
    job.use(this_machine().for_host_arrays(options.execution));
    std::deque<Raster<float>> results;
    std::deque<ArraySink> sinks;
    std::vector<Output> outputs;
    outputs.reserve(wanted.size());
    for (const auto& [name, parameters] : wanted) {
      outputs.push_back(
          {.product = &product_named(name),
           .array = &sinks.emplace_back(results.emplace_back(cells.size()).view(), false),
           .parameters = &parameters});
    }
    job.compute(terrain.region(cells), std::move(outputs), {});
    EXPECT_TRUE(job.passed());
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      derive_file(wanted[k].first, dem, folder / "alone.tif",
                  {.stencil = wanted[k].second, .output = {.overwrite = true}});
      Raster<float> alone(cells.size());
      copy_cells(read_raster(folder / "alone.tif").view().part(cells), alone.view());
      EXPECT_TRUE(same_bits(results[k], alone)) << k;
    }
  }
}

TEST(Pass, AProductOfCategoriesIsStoredAndTotalledByThem) {
  static constexpr std::array<ProductCategory, 3> categories{
      {{"low", "blue"}, {"middling", "#00ff00"}, {"high", "red"}}};
  Product steps = product_named("roughness");
  steps.value_kind = ValueKind::category;
  steps.categories = categories;
  const Folder folder;
  // Each row rises by 1, so the roughness is 2 everywhere.
  const std::string dem = write_dem(
      folder / "dem.tif", tabulate<double>({5, 4}, [](Index, Index y) { return 100 + y; }));

  const Report report = run_file_job(dem, raster_request(steps, folder / "out.tif", {}));
  EXPECT_THAT(report.classes, ::testing::ElementsAre(::testing::Field(&SlopeClass::cells, 0),
                                                     ::testing::Field(&SlopeClass::cells, 20),
                                                     ::testing::Field(&SlopeClass::cells, 0)));
  const Dataset file = open_file(folder / "out.tif");
  GDALRasterBandH band = GDALGetRasterBand(file.get(), 1);
  EXPECT_TRUE(all_near(read_band(band), 2, 0));
  EXPECT_THAT(strings_of(GDALGetRasterCategoryNames(band)),
              ::testing::ElementsAre("", "low", "middling", "high"));
  EXPECT_EQ(GDALGetColorEntry(GDALGetRasterColorTable(band), 2)->c2, 255);
  EXPECT_THROW(raster_request(steps, folder / "more.tif", {.questions = {.classes = {2}}}),
               UsageError);
}

TEST(Pass, ASmallOneRunsOnTheCallersThread) {
  struct Spy final : Backend {
    std::unique_ptr<Executor> open_executor(std::span<std::byte> memory) override {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      return real->open_executor(memory);
    }
    [[nodiscard]] DeviceUsed used() const override { return {Device::cpu, "spy"}; }
    [[nodiscard]] bool may_use_callers_thread() const override {
      return real->may_use_callers_thread();
    }
    std::unique_ptr<Backend> real = this_machine().cpu();
    std::thread::id caller = std::this_thread::get_id();
  };
  const Folder folder;
  DevicePolicy machine = this_machine();
  machine.cpu = [] { return std::make_unique<Spy>(); };
  EXPECT_EQ(
      run_file_job(write_dem(folder / "dem.tif", hillside({256, 256})), stats_request({}), machine)
          .device_name,
      "spy");
}

}  // namespace
}  // namespace clino::testing
