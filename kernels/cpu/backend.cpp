#include "kernels/backends.hpp"
#include "kernels/cpu/kernels.hpp"

namespace clino {
namespace {

// The pipeline's own threads are the parallelism: a task runs where it is started.
class CpuLane final : public BackendLane {
 public:
  void start(const Task& task, const MetricField& metric) override {
    for_each_metric(task.without_elevation(), metric.view(), cpu::compute);
    cpu::fill_elevation(task);
    cpu::apply_conditions(task);
    for (const Plane& plane : task.planes) {
      for (const Rect& cells : task.blanks) fill_cells(plane.out.part(cells), plane.nodata);
      if (plane.tally != nullptr)
        cpu::tally(plane.out.read_only(), plane.nodata, metric.view(), *plane.tally);
    }
  }
  bool finished() override { return true; }
  void wait() override {}
};

class CpuBackend final : public Backend {
 public:
  std::unique_ptr<BackendLane> open_lane(std::span<std::byte> /*memory*/) override {
    return std::make_unique<CpuLane>();
  }
  [[nodiscard]] DeviceUsed used() const override { return {Device::cpu, cpu::target_name()}; }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() {
  return std::make_unique<CpuBackend>();
}

}  // namespace clino
