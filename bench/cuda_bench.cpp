// The kernel on device memory, in turn with its ceiling: a copy of the same bytes.

#include <benchmark/benchmark.h>

#include "bench/workloads.hpp"
#include "kernels/backends.hpp"
#include "kernels/cuda/device_metric.hpp"
#include "kernels/cuda/slope.hpp"

namespace clino::bench {
namespace {

using cuda::check;

class Scene {
 public:
  explicit Scene(const Workload& workload) {
    const testing::Raster<float> dem = workload.heights(16384);
    size_ = dem.size;
    in_ = cuda::allocate<float>(size_.cells());
    out_ = cuda::allocate<float>(size_.cells());
    copy(in_.get(), dem.cells.data());
    const MetricField field = workload.metric(size_);
    metric_ = metric_memory_.upload(field, nullptr);
    check(cudaDeviceSynchronize(), "uploading");
  }

  double kernel_seconds() {
    return seconds([&] { cuda::slope(task_for(in_.get(), out_.get(), size_), metric_, nullptr); });
  }

  double copy_seconds() {
    return seconds([&] { copy(out_.get(), in_.get()); });
  }

 private:
  using Event = std::unique_ptr<CUevent_st, cuda::Releaser<cudaEventDestroy>>;

  void copy(float* to, const float* from) const {
    check(cudaMemcpyAsync(to, from, size_.cells() * sizeof(float), cudaMemcpyDefault), "copying");
  }

  static Event record() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "timing");
    check(cudaEventRecord(event), "timing");
    return Event(event);
  }

  // The run before warms up, and keeps the GPU busy while the timed one is queued.
  template <class Work>
  static double seconds(Work work) {
    work();
    const Event start = record();
    work();
    const Event stop = record();
    float milliseconds = 0;
    check(cudaEventSynchronize(stop.get()), "timing");
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "timing");
    return milliseconds / 1000.0;
  }

  Size size_;
  cuda::DeviceMemory<float> in_;
  cuda::DeviceMemory<float> out_;
  cuda::DeviceMetric metric_memory_;
  MetricView metric_;
};

void on_device(benchmark::State& state) {
  const GpuSearch gpus = find_gpus();
  if (gpus.found.empty()) {
    state.SkipWithError(gpus.why_none.c_str());
    return;
  }
  const Workload& workload = workloads.at(state.range(0));
  static std::pair<const Workload*, std::unique_ptr<Scene>>
      kept;  // from one repetition to the next
  if (kept.first != &workload) kept = {&workload, std::make_unique<Scene>(workload)};
  while (state.KeepRunning()) {
    const double copy = kept.second->copy_seconds();
    const double kernel = kept.second->kernel_seconds();
    state.SetIterationTime(kernel);
    state.counters["copy_ms"] = 1000 * copy;
    state.counters["percent_of_copy"] = 100 * copy / kernel;
  }
  state.SetLabel(std::string(workload.name) + " " + gpus.found.front().name);
}

BENCHMARK(on_device)
    ->Name("cuda")
    ->DenseRange(0, workloads.size() - 1)
    ->Iterations(1)
    ->Repetitions(31)
    ->ReportAggregatesOnly()
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace clino::bench
