#pragma once

// Which device computes a job, and with how many threads. Nothing else decides either.

#include <functional>
#include <memory>

#include "core/pipeline/backend.hpp"
#include "core/warnings.hpp"
#include "jobs/workload.hpp"

namespace clino {

struct DevicePolicy {
  // The machine, laid open so that tests can bring a faulty one.
  std::function<std::unique_ptr<Backend>()> cpu;
  std::function<std::unique_ptr<Backend>(int gpu)> cuda;
  std::function<int()> gpu_count;

  // Returns at once: a GPU starts in the background. Null if the choice needs the `job`, which is
  // unknown until the input is open.
  [[nodiscard]] std::unique_ptr<Backend> for_files(const ExecutionOptions& execution,
                                                   const std::optional<Workload>& job,
                                                   Warnings& warnings) const;

  [[nodiscard]] std::unique_ptr<Backend> for_host_arrays(const ExecutionOptions& execution) const;

  // For a worker of a cluster. `rank` gives its order among the workers on its machine, so that
  // each takes a GPU of its own; it is empty if the user named the GPU.
  [[nodiscard]] std::unique_ptr<Backend> for_worker(const ExecutionOptions& execution,
                                                    const std::function<int()>& rank,
                                                    Warnings& warnings) const;
};

const DevicePolicy& this_machine();

// Whether the options let an array that is on that GPU be computed there. `names_a_gpu` says that
// the user chose `options.execution.gpu`.
bool may_stay_on_gpu(const Options& options, bool names_a_gpu, int gpu);

int threads_of(const ExecutionOptions& execution);

// For a task of a scheduler such as Dask, which runs one on each core already.
ExecutionOptions as_one_task(ExecutionOptions execution);

}  // namespace clino
