// The kernels on device memory, each in turn with what it is measured against.

#include <benchmark/benchmark.h>

#include "bench/workloads.hpp"
#include "core/text.hpp"
#include "core/totals/totals.hpp"
#include "kernels/backends.hpp"
#include "kernels/cuda/device_metric.hpp"
#include "kernels/cuda/device_tally.hpp"

namespace clino::bench {
namespace {

using cuda::check;

constexpr Index side = 16384;

using Event = std::unique_ptr<CUevent_st, cuda::Releaser<cudaEventDestroy>>;

Event record() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "timing");
  check(cudaEventRecord(event), "timing");
  return Event(event);
}

// The run before warms up, and keeps the GPU busy while the timed one is queued.
template <class Work>
double seconds(Work work) {
  work();
  const Event start = record();
  work();
  const Event stop = record();
  float milliseconds = 0;
  check(cudaEventSynchronize(stop.get()), "timing");
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "timing");
  return milliseconds / 1000.0;
}

class Scene {
 public:
  explicit Scene(const Workload& workload) : workload_(workload) {
    const testing::Raster<float> dem = workload.heights(side);
    size_ = dem.size;
    in_ = cuda::allocate<float>(size_.cells());
    out_ = cuda::allocate<float>(workload.product_count() * size_.cells());
    planes_ = workload.planes(out_.get(), size_);
    copy(in_.get(), dem.cells.data());
    const MetricField field = workload.metric(size_);
    metric_ = metric_memory_.upload(field, nullptr);
    check(cudaDeviceSynchronize(), "uploading");
  }

  void compute() const {
    cuda::compute(workload_.task(in_.get(), size_, planes_), metric_, nullptr);
  }
  void copy() const { copy(out_.get(), in_.get()); }

  // The avalanche classes, in a grid of so many zones each way.
  void set_zones(Index across) {
    set_breaks(rules_, std::array{30.0, 35.0, 40.0, 45.0});
    for (Index y = 0; y < side; ++y) {
      for (Index k = 0; k < across; ++k) {
        tally_.cover(y * across / side * across + k, y, k * side / across, (k + 1) * side / across);
      }
    }
    tally_.prepare();
    on_device_.upload(tally_, nullptr);
  }
  void compute_and_count() {
    on_device_.compute_and_count(workload_.task(in_.get(), size_, planes_), metric_, nullptr);
  }

 private:
  void copy(float* to, const float* from) const {
    check(cudaMemcpyAsync(to, from, size_.cells() * sizeof(float), cudaMemcpyDefault), "copying");
  }

  Workload workload_;
  Size size_;
  cuda::DeviceMemory<float> in_;
  cuda::DeviceMemory<float> out_;
  std::vector<Plane> planes_;
  cuda::DeviceMetric metric_memory_;
  MetricView metric_;
  TallyRules rules_{.steps_per_unit = usual_steps / 128};
  Tally tally_{rules_};
  cuda::DeviceTally on_device_;
};

// Kept from one repetition to the next. Null without a GPU.
Scene* scene_for(benchmark::State& state, const std::string& label, const Workload& workload,
                 std::optional<Index> zones_across = {}) {
  static const GpuSearch gpus = find_gpus();
  static std::pair<std::string, std::unique_ptr<Scene>> kept;
  if (gpus.found.empty()) {
    state.SkipWithError(gpus.why_none.c_str());
    return nullptr;
  }
  if (kept.first != label) {
    kept = {label, std::make_unique<Scene>(workload)};
    if (zones_across) kept.second->set_zones(*zones_across);
  }
  state.SetLabel(fmt::format("{} {}", label, gpus.found.front().name));
  return kept.second.get();
}

// Against a copy of the same bytes.
void stencil(benchmark::State& state) {
  const Workload& workload = workloads.at(state.range(0));
  Scene* scene = scene_for(state, workload.name, workload);
  while (state.KeepRunning()) {
    const double copy =
        seconds([&] { scene->copy(); }) * static_cast<double>(1 + workload.product_count()) / 2;
    const double kernel = seconds([&] { scene->compute(); });
    state.SetIterationTime(kernel);
    state.counters["copy_ms"] = 1000 * copy;
    state.counters["percent_of_copy"] = 100 * copy / kernel;
  }
}

// Slope with statistics and classes, against slope alone.
void totals(benchmark::State& state) {
  const bool flat = state.range(0) != 0;
  const Index across = state.range(1);
  Scene* scene =
      scene_for(state, fmt::format("{}{} zones", flat ? "flat, " : "rough, ", across * across),
                {.name = "", .flat = flat}, across);
  while (state.KeepRunning()) {
    const double plain = seconds([&] { scene->compute(); });
    const double both = seconds([&] { scene->compute_and_count(); });
    state.SetIterationTime(both);
    state.counters["zones"] = static_cast<double>(across * across);
    state.counters["times_plain"] = both / plain;
  }
}

// The argument's type has another name in each version of Google Benchmark.
constexpr auto in_turn = [](auto* benchmark) {
  benchmark->Iterations(1)->Repetitions(31)->ReportAggregatesOnly()->UseManualTime()->Unit(
      benchmark::kMillisecond);
};

BENCHMARK(stencil)->Name("cuda")->DenseRange(0, workloads.size() - 1)->Apply(in_turn);
BENCHMARK(totals)
    ->Name("totals")
    ->Args({1, 0})
    ->ArgsProduct({{0}, {0, 1, 4, 10, 32, 100, 317, 1000}})
    ->Apply(in_turn);

}  // namespace
}  // namespace clino::bench
