// One core, from memory to memory.

#include <benchmark/benchmark.h>

#include "bench/workloads.hpp"
#include "core/text.hpp"
#include "kernels/cpu/kernels.hpp"

namespace clino::bench {
namespace {

void one_core(benchmark::State& state) {
  const Workload& workload = workloads.at(state.range(0));
  const testing::Raster<float> dem = workload.heights(8192);
  const MetricField metric = workload.metric(dem.size);
  testing::Raster<float> out({dem.size.cells(), workload.product_count()}, 1);
  const std::vector<Plane> planes = workload.planes(out.cells.data(), dem.size);
  while (state.KeepRunning()) {
    cpu::compute(workload.task(dem.cells.data(), dem.size, planes), metric.view());
    benchmark::ClobberMemory();
  }
  state.SetLabel(fmt::format("{} {}", workload.name, cpu::target_name()));
}

BENCHMARK(one_core)
    ->Name("cpu")
    ->DenseRange(0, workloads.size() - 1)
    ->Iterations(2)
    ->Repetitions(5)
    ->ReportAggregatesOnly()
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace clino::bench
