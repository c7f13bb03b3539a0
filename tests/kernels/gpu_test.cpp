// What only a real GPU can show.

#ifdef CLINO_HAS_CUDA

#include <thread>

#include "core/pipeline/standby_backend.hpp"
#include "core/platform/pages.hpp"
#include "kernels/cpu/kernels.hpp"
#include "kernels/cuda/executor.hpp"
#include "kernels/cuda/kernels.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/support/memory_job.hpp"
#include "tests/support/terrain.hpp"

namespace clino::testing {
namespace {

// Holds each task up behind a sleeping stream, so that any buffer used too soon holds stale cells.
class StalledBackend final : public Backend {
 public:
  explicit StalledBackend(bool waits) : waits_(waits) {}

  std::unique_ptr<Executor> open_executor(std::span<std::byte> memory) override {
    return std::make_unique<Wrapper>(memory, waits_);
  }
  [[nodiscard]] DeviceUsed used() const override { return {Device::cuda, "stalled"}; }

 private:
  class Wrapper final : public Executor {
   public:
    Wrapper(std::span<std::byte> memory, bool waits)
        : real_(0, memory, workspaces_), waits_(waits) {}
    void start(const Task& task, const MetricField& metric) override {
      const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
      cuda::check(cudaLaunchHostFunc(real_.stream(), sleep, nullptr), "stalling");
      real_.start(task, metric);
    }
    bool finished() override { return real_.finished(); }
    void wait() override {
      if (waits_) real_.wait();
    }

   private:
    cuda::Workspaces workspaces_;
    cuda::StreamExecutor real_;
    bool waits_;
  };

  bool waits_;
};

using GpuStreams = OnGpu;
using GpuFault = OnGpu;
using GpuHuge = OnGpu;

bool right_when_stalled(bool waits) {
  const Raster<float> dem = terrain({1500, 900});
  StalledBackend backend(waits);
  MemoryJob job(dem, backend);
  job.request.threads = 3;
  job.run(UniformMetric(north_up_metric(1, 1)));
  return same_bits(job.result, compute(Device::cpu, dem));
}

TEST_F(GpuStreams, NothingIsReadOrReusedBeforeAStalledStreamFinishes) {
  EXPECT_TRUE(right_when_stalled(true));
}

TEST_F(GpuFault, TheStallDoesExposeAMissingWait) {
  EXPECT_FALSE(right_when_stalled(false));
}

TEST_F(GpuFault, AGpuThatIsNotThereIsNamed) {
  EXPECT_THAT(refusal_of(source_dir() / "data/cone.tif",
                         {.execution = {.device = Device::cuda, .gpu = 99}}),
              ::testing::HasSubstr("no GPU number 99"));
}

// Asks for more device memory than any card has.
class GreedyBackend final : public Backend {
 public:
  std::unique_ptr<Executor> open_executor(std::span<std::byte> memory) override {
    const auto too_much = cuda::allocate<std::byte>(std::size_t{1} << 46);
    return make_cpu_backend()->open_executor(memory);
  }
  [[nodiscard]] DeviceUsed used() const override { return {Device::cuda, "greedy"}; }
};

TEST_F(GpuFault, LackOfDeviceMemoryIsAnErrorOrAWarningAndHarmsNoLaterJob) {
  const Raster<float> dem = terrain({600, 600});
  const UniformMetric metric_source(north_up_metric(1, 1));
  GreedyBackend greedy;
  EXPECT_THAT([&] { MemoryJob(dem, greedy).run(metric_source); },
              ::testing::ThrowsMessage<DeviceError>(::testing::HasSubstr("out of memory")));

  Warnings warnings;
  StandbyBackend backend([] { return std::make_unique<GreedyBackend>(); }, make_cpu_backend(),
                         warnings);
  MemoryJob job(dem, backend);
  job.hook = [](Stage, const Rect&) { std::this_thread::sleep_for(std::chrono::milliseconds(5)); };
  job.run(metric_source);
  EXPECT_THAT(warnings.all(), ::testing::ElementsAre(::testing::HasSubstr("out of memory")));
  EXPECT_TRUE(same_bits(job.result, compute(Device::cuda, dem)));
}

TEST_F(GpuHuge, AnArrayPastTwoToThe31Cells) {
  for (const Size size : {Size{46'400, 46'400}, {46'399, 46'400}}) {
    const std::size_t bytes = size.cells() * sizeof(float);
    const Pages heights_memory(static_cast<Index>(bytes));
    const View<float> heights =
        dense_view(reinterpret_cast<float*>(heights_memory.bytes().data()), size);
    fill_terrain(heights, 0, 0, 1);
    const auto in = cuda::allocate<float>(size.cells());
    const auto out = cuda::allocate<float>(size.cells());
    const MetricView metric{north_up_metric(1, 1)};
    cuda::check(cudaMemcpy(in.get(), heights.data, bytes, cudaMemcpyDefault), "copying");
    cuda::check(cudaMemset(out.get(), 0xFF, bytes), "poisoning");
    Plane plane{&product_named("slope"), dense_view(out.get(), size)};
    cuda::compute({Heights<float>{dense_view<const float>(in.get(), size)}, {}, {&plane, 1}},
                  metric, nullptr);

    Raster<float> expected({size.width, 100});
    Raster<float> actual(expected.size);
    for (Index y = 0; y < size.height; y += 100) {
      const Halo halo{.top = y > 0 ? 1 : 0, .bottom = y + 100 < size.height ? 1 : 0};
      plane.out = expected.view();
      cpu::compute({Heights<float>{heights.part({0, y, size.width, 100}).read_only(), halo},
                    {},
                    {&plane, 1}},
                   metric);
      const std::size_t band_bytes = actual.cells.size() * sizeof(float);
      cuda::check(cudaMemcpy(actual.cells.data(), out.get() + y * size.width, band_bytes,
                             cudaMemcpyDefault),
                  "copying");
      ASSERT_TRUE(same_bits(actual, expected)) << "from row " << y;
    }
  }
}

}  // namespace
}  // namespace clino::testing

#endif
