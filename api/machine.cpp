#include "api/machine.hpp"

#include "core/cores.hpp"
#include "core/plan.hpp"
#include "core/standby_backend.hpp"
#include "kernels/backends.hpp"

namespace clino {

std::unique_ptr<Backend> Machine::start(const ExecutionOptions& execution, Index cells,
                                        Warnings& warnings) const {
  const int gpu = execution.gpu;
  if (execution.device == Device::cuda) {
    return std::make_unique<StandbyBackend>([this, gpu] { return cuda(gpu); }, nullptr, warnings);
  }
  if (execution.device == Device::cpu || !gpu_pays(cells, threads_of(execution))) return cpu();
  return std::make_unique<StandbyBackend>([this, gpu] { return has_gpu() ? cuda(gpu) : nullptr; },
                                          cpu(), warnings);
}

const Machine& this_machine() {
  static const Machine machine{make_cpu_backend, make_cuda_backend,
                               [] { return !find_gpus().found.empty(); }, gpu_pays};
  return machine;
}

int threads_of(const ExecutionOptions& execution) {
  return execution.threads ? *execution.threads : usable_cores();
}

}  // namespace clino
