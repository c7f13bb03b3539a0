#include "jobs/device_policy.hpp"

#include "core/pipeline/standby_backend.hpp"
#include "core/platform/machine.hpp"
#include "kernels/backends.hpp"

namespace clino {

std::unique_ptr<Backend> DevicePolicy::for_files(const ExecutionOptions& execution,
                                                 const std::optional<Workload>& job,
                                                 Warnings& warnings) const {
  const int gpu = execution.gpu;
  if (execution.device == Device::cuda) {
    return std::make_unique<StandbyBackend>([this, gpu] { return cuda(gpu); }, nullptr, warnings);
  }
  if (!job) return nullptr;
  const int threads = threads_of(execution);
  if (execution.device == Device::cpu ||
      seconds_on_cpu(*job, threads) <= seconds_on_gpu(*job, threads))
    return cpu();
  return std::make_unique<StandbyBackend>(
      [this, gpu] { return gpu_count() > 0 ? cuda(gpu) : nullptr; }, cpu(), warnings);
}

// The default is the CPU, because copying host cells to a GPU costs more than computing them.
std::unique_ptr<Backend> DevicePolicy::for_host_arrays(const ExecutionOptions& execution) const {
  return execution.device == Device::cuda ? cuda(execution.gpu) : cpu();
}

// A worker starts CUDA only once for all of its tasks, so it uses a GPU whenever it has one.
std::unique_ptr<Backend> DevicePolicy::for_worker(const ExecutionOptions& execution,
                                                  const std::function<int()>& rank,
                                                  Warnings& warnings) const {
  if (execution.device == Device::cpu) return cpu();
  const int count = gpu_count();
  const int gpu = rank && count > 1 ? rank() % count : execution.gpu;
  if (execution.device == Device::cuda) return cuda(gpu);
  if (count == 0) return cpu();
  return std::make_unique<StandbyBackend>([this, gpu] { return cuda(gpu); }, cpu(), warnings);
}

const DevicePolicy& this_machine() {
  // Never destroyed, because other threads may still use the policy at exit.
  static const auto* const policy =
      new DevicePolicy{make_cpu_backend, make_cuda_backend,
                       [] { return static_cast<int>(find_gpus().found.size()); }};
  return *policy;
}

bool may_stay_on_gpu(const Options& options, bool names_a_gpu, int gpu) {
  return options.execution.device != Device::cpu && !options.check &&
         (!names_a_gpu || options.execution.gpu == gpu);
}

int threads_of(const ExecutionOptions& execution) {
  return execution.threads ? *execution.threads : usable_cores();
}

ExecutionOptions single_threaded_by_default(ExecutionOptions execution) {
  execution.threads = execution.threads.value_or(1);
  return execution;
}

}  // namespace clino
