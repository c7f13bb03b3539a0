#include "kernels/backends.hpp"
#include "kernels/cpu/kernels.hpp"

namespace clino {
namespace {

// Runs each task synchronously in start(). The pipeline's threads provide the parallelism.
class CpuExecutor final : public Executor {
 public:
  void start(const Task& task, const MetricField& metric) override {
    for_each_kernel_call(task, metric.view(), cpu::compute);
    cpu::fill_elevation(task);
    cpu::apply_conditions(task);
    for (const Plane& plane : task.planes) {
      for (const Rect& cells : task.blanks) fill_cells(plane.out.part(cells), plane.nodata);
      if (plane.tally != nullptr)
        cpu::tally(plane.out.read_only(), plane.nodata, metric.view(), *plane.tally);
    }
  }
};

class CpuBackend final : public Backend {
 public:
  std::unique_ptr<Executor> open_executor(std::span<std::byte> /*memory*/) override {
    return std::make_unique<CpuExecutor>();
  }
  [[nodiscard]] bool may_use_callers_thread() const override { return true; }
  [[nodiscard]] DeviceUsed used() const override { return {Device::cpu, cpu::target_name()}; }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() {
  return std::make_unique<CpuBackend>();
}

}  // namespace clino
