// However a job is cut up, delayed or broken, it gives one kernel call's bits or a clean error.

#include <cmath>
#include <random>
#include <thread>

#include "core/pipeline/standby_backend.hpp"
#include "core/text.hpp"
#include "jobs/file_job.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/support/memory_job.hpp"
#include "tests/support/terrain.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

using Pipelines = OnEachDevice;
CLINO_ON_EACH_DEVICE(Pipelines);

class PatchMetrics final : public MetricSource {
 public:
  [[nodiscard]] MetricField over(const Rect& window) const override {
    return metric_in_patches(window, 5);
  }
};

UniformMetric unit_cells() {
  return UniformMetric(north_up_metric(1, 1));
}

std::unique_ptr<Backend> backend_for(Device device) {
  return device == Device::cpu ? make_cpu_backend() : make_cuda_backend(0);
}

void in_small_windows(MemoryJob& job, int threads) {
  job.request.output_block = {64, 32};
  job.request.window_cells = 1;
  job.request.threads = threads;
}

TEST_P(Pipelines, AnyWindowsThreadsMemoryAndStallsGiveTheSameBits) {
  const auto backend = backend_for(GetParam());
  for (unsigned seed = 1; seed <= 30; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    const auto up_to = [&](Index most) { return 1 + static_cast<Index>(random() % most); };
    Raster<float> dem = terrain({up_to(1500), up_to(700)}, seed);
    punch_voids(dem.view(), 0.02, 9, NAN, seed);

    MemoryJob job(dem, *backend);
    job.stencil = every_stencil()[seed % 12];
    job.request.source.block = {seed % 3 == 0 ? dem.size.width : up_to(300), up_to(300)};
    job.request.source.is_double = seed % 4 == 0;
    job.request.source.concurrent = seed % 5 != 0;
    job.request.output_block = {16 * up_to(12), 16 * up_to(8)};
    job.request.window_cells = up_to(30'000);
    job.request.threads = static_cast<int>(up_to(8));
    if (seed % 2 == 0) job.request.memory = (Index{64} << 20) + up_to(8 << 20);
    std::atomic<unsigned> calls = 0;
    job.hook = [&](Stage, const Rect&) {
      if (calls++ * 2654435761U % 23 == 0)
        std::this_thread::sleep_for(std::chrono::microseconds(500));
    };
    job.run(PatchMetrics());

    const KernelSettings settings{job.stencil, PatchMetrics().over(whole(dem.size))};
    const auto wide = tabulate<double>(dem.size, [&](Index x, Index y) { return dem.at(x, y); });
    EXPECT_TRUE(same_bits(job.result, job.request.source.is_double
                                          ? compute(Device::cpu, wide, settings)
                                          : compute(Device::cpu, dem, settings)));
    EXPECT_EQ(std::count(job.writes.cells.begin(), job.writes.cells.end(), 1), dem.size.cells());
  }
}

TEST_P(Pipelines, AFailureAtAnyStageEndsTheJobWithThatError) {
  const auto backend = backend_for(GetParam());
  const Raster<float> dem = terrain({700, 700});
  for (const Stage stage : {Stage::read, Stage::start, Stage::wait, Stage::encode, Stage::write}) {
    for (const int threads : {1, 5}) {
      for (const int victim : {0, 3, 8}) {
        MemoryJob job(dem, *backend);
        in_small_windows(job, threads);
        std::atomic<int> calls = 0;
        job.hook = [&](Stage now, const Rect&) {
          if (now == stage && calls++ == victim) throw InputError("planted");
        };
        EXPECT_THAT([&] { job.run(unit_cells()); }, ThrowsMessage<InputError>("planted"));
        EXPECT_EQ(job.writes.cells.back(), 0);
      }
    }
  }
}

TEST(Pipeline, ReadsAStreamInOrderAndWritesInOrder) {
  const auto backend = make_cpu_backend();
  const Raster<float> dem = terrain({1000, 900});
  MemoryJob job(dem, *backend);
  in_small_windows(job, 6);
  job.request.source = {.size = dem.size, .block = {1000, 1}, .concurrent = false};
  Index next_row = 0;
  std::vector<std::pair<Index, Index>> written;
  job.hook = [&](Stage stage, const Rect& area) {
    if (stage == Stage::write) written.emplace_back(area.y, area.x);
    if (stage != Stage::read) return;
    EXPECT_EQ(area.y, next_row);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    next_row = area.bottom();
  };
  job.run(unit_cells());
  EXPECT_EQ(next_row, 900);
  EXPECT_TRUE(std::is_sorted(written.begin(), written.end()));
}

TEST(Pipeline, ProgressComesOnTheCallersThreadAndCanCancel) {
  const auto backend = make_cpu_backend();
  const Raster<float> dem = terrain({700, 700});
  MemoryJob job(dem, *backend);
  in_small_windows(job, 2);
  job.hook = [](Stage, const Rect&) { std::this_thread::sleep_for(std::chrono::milliseconds(2)); };
  const auto caller = std::this_thread::get_id();
  const auto progress = [&](double done) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    return done == 0;
  };
  EXPECT_THROW(job.run(unit_cells(), progress), Cancelled);
  EXPECT_EQ(job.writes.cells.back(), 0);
}

// Computes on the CPU, calls itself a GPU, and lets a test meddle with each result.
class FakeGpu final : public Backend {
 public:
  explicit FakeGpu(std::function<void(const Task&)> meddle) : meddle_(std::move(meddle)) {}

  std::unique_ptr<Executor> open_executor(std::span<std::byte> memory) override {
    struct Wrapper final : Executor {
      void start(const Task& task, const MetricField& metric) override {
        real->start(current = task, metric);
      }
      bool finished() override { return true; }
      void wait() override { meddle(current); }
      std::unique_ptr<Executor> real;
      std::function<void(const Task&)> meddle;
      Task current;
    };
    auto executor = std::make_unique<Wrapper>();
    executor->real = make_cpu_backend()->open_executor(memory);
    executor->meddle = meddle_;
    return executor;
  }
  [[nodiscard]] DeviceUsed used() const override { return {Device::cuda, "fake"}; }

 private:
  std::function<void(const Task&)> meddle_;
};

TEST(Standby, TakesOverFromAGpuThatFailsMidway) {
  const Raster<float> dem = terrain({700, 700});
  std::atomic<int> calls = 0;
  const auto fail_fifth = [&](const Task& task) {
    if (++calls < 5) return;
    fill_cells(task.planes[0].out, 77.0F);
    throw DeviceError("planted");
  };
  Warnings warnings;
  StandbyBackend backend([&] { return std::make_unique<FakeGpu>(fail_fifth); }, make_cpu_backend(),
                         warnings);
  MemoryJob job(dem, backend);
  in_small_windows(job, 3);
  job.run(unit_cells());
  EXPECT_TRUE(same_bits(job.result, compute(Device::cpu, dem)));
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("planted")));
}

TEST(Standby, ComputesInSilenceWhereThereIsNoGpu) {
  const Raster<float> dem = terrain({300, 300});
  Warnings warnings;
  StandbyBackend backend([] { return nullptr; }, make_cpu_backend(), warnings);
  MemoryJob job(dem, backend);
  job.run(unit_cells());
  EXPECT_TRUE(same_bits(job.result, compute(Device::cpu, dem)));
  EXPECT_EQ(backend.codec_memory(), 0);
  EXPECT_THAT(warnings.all(), IsEmpty());
}

Report slope_on(const std::string& dem, const std::string& output, const Options& options,
                const DevicePolicy& machine) {
  return run_file_job(dem, raster_request(product_named("slope"), output, options), machine);
}

TEST(DeviceChoice, AutoStartsNoGpuForASmallJob) {
  const Folder folder;
  DevicePolicy machine = this_machine();
  std::atomic<bool> asked = false;
  machine.gpu_count = [&] {
    asked = true;
    return 0;
  };
  const Report report =
      slope_on(write_dem(folder / "dem.tif", hillside()), folder / "out.tif", {}, machine);
  EXPECT_EQ(report.device, Device::cpu);
  EXPECT_FALSE(asked);
}

TEST(DeviceChoice, AutoTakesTheGpuWhereItsCodecsOutweighItsStart) {
  register_drivers();
  const auto gpu_wins = [](Index side, Codec stored, const std::vector<std::string>& written,
                           int threads) {
    const Workload job{side * side,
                       {.compressed = {stored, {256, 256}}},
                       {choose_format("out.tif", "GTiff", written, {})}};
    return seconds_on_gpu(job, threads) < seconds_on_cpu(job, threads);
  };
  EXPECT_TRUE(gpu_wins(32768, Codec::deflate, {"COMPRESS=DEFLATE"}, 4));
  EXPECT_TRUE(gpu_wins(16384, Codec::none, {"COMPRESS=DEFLATE"}, 2));
  EXPECT_FALSE(gpu_wins(8192, Codec::deflate, {"COMPRESS=DEFLATE"}, 16));

  // As measured, close to where they cross.
  EXPECT_TRUE(gpu_wins(18432, Codec::deflate, {"COMPRESS=DEFLATE"}, 4));
  EXPECT_TRUE(gpu_wins(32768, Codec::lzw, {"COMPRESS=DEFLATE"}, 4));
  EXPECT_FALSE(gpu_wins(18432, Codec::none, {"COMPRESS=DEFLATE"}, 16));
  EXPECT_FALSE(gpu_wins(10240, Codec::none, {"COMPRESS=DEFLATE"}, 4));
  EXPECT_TRUE(gpu_wins(18432, Codec::deflate, {}, 4));
  EXPECT_FALSE(gpu_wins(18432, Codec::deflate, {"COMPRESS=DEFLATE"}, 16));

  EXPECT_FALSE(gpu_wins(65536, Codec::none, {}, 2));
  EXPECT_FALSE(gpu_wins(65536, Codec::none, {"COMPRESS=DEFLATE", "ZLEVEL=9"}, 2));
}

// As measured on an H100, for 36 tiles like GLO-30's.
TEST(DeviceChoice, AutoLeavesAFolderOfTilesToManyCores) {
  register_drivers();
  const Workload job{Index{21600} * 21600,
                     {.compressed = {Codec::deflate, {1024, 1024}}},
                     {choose_format("out.tif", "GTiff", {"COMPRESS=DEFLATE"}, {})},
                     36};
  EXPECT_LT(seconds_on_gpu(job, 4), seconds_on_cpu(job, 4));
  EXPECT_GT(seconds_on_gpu(job, 16), seconds_on_cpu(job, 16));
}

TEST(DeviceChoice, AutoCountsWhatTheQuestionsCost) {
  const auto gpu_wins = [](const Questions& questions) {
    const Workload job =
        stats_request({.questions = questions})
            .workload(Index{16384} * 16384, {.compressed = {Codec::deflate, {256, 256}}}, 1);
    return seconds_on_gpu(job, 16) < seconds_on_cpu(job, 16);
  };
  EXPECT_FALSE(gpu_wins({}));
  EXPECT_TRUE(gpu_wins({.measure = {"aspect", "elevation"}}));
  EXPECT_TRUE(gpu_wins({.zones = "parcels.gpkg", .percentiles = {50}}));
}

TEST(DeviceChoice, AFailingGpuThatWasAskedForIsAnErrorAndLeavesNothing) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside());
  DevicePolicy machine = this_machine();
  machine.cuda = [](int) {
    return std::make_unique<FakeGpu>([](const Task&) { throw DeviceError("planted"); });
  };
  EXPECT_THROW(slope_on(dem, folder / "out.tif", {.execution = {.device = Device::cuda}}, machine),
               DeviceError);
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif"));
}

TEST(Check, FindsAPlantedErrorAndWithholdsTheOutput) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside());
  for (const float planted : {30.0003F, -9999.0F, NAN}) {
    DevicePolicy machine = this_machine();
    machine.cpu = [=] {
      return std::make_unique<FakeGpu>(
          [=](const Task& task) { task.planes[0].out.at(7, 4) = planted; });
    };
    const CheckResult check =
        slope_on(dem, folder / "out.tif", {.check = true}, machine).check.value_or(CheckResult{});
    EXPECT_FALSE(check.passed());
    if (planted > 0) {
      EXPECT_NEAR(check.max_difference, 3e-4, 1e-4);
      EXPECT_EQ(std::pair(check.column, check.row), std::pair(Index{7}, Index{4}));
    }
    EXPECT_THAT(folder.names(), ElementsAre("dem.tif"));
  }
}

}  // namespace
}  // namespace clino::testing
