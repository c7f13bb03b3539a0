#pragma once

// Chooses the device that computes a job, and the number of threads. No other code makes either
// choice.

#include <functional>
#include <memory>

#include "core/pipeline/backend.hpp"
#include "core/warnings.hpp"
#include "jobs/workload.hpp"

namespace clino {

struct DevicePolicy {
  // The machine's devices, as replaceable functions so that tests can inject faults.
  std::function<std::unique_ptr<Backend>()> cpu;
  std::function<std::unique_ptr<Backend>(int gpu)> cuda;
  std::function<int()> gpu_count;

  // Returns the backend for a file job without waiting: a GPU starts in the background. Returns
  // null if the choice depends on `job` and that is unset, as it is until the input is open.
  [[nodiscard]] std::unique_ptr<Backend> for_files(const ExecutionOptions& execution,
                                                   const std::optional<Workload>& job,
                                                   Warnings& warnings) const;

  [[nodiscard]] std::unique_ptr<Backend> for_host_arrays(const ExecutionOptions& execution) const;

  // Returns the backend for a cluster worker. `rank` gives the worker's index among those on its
  // machine, so that each takes a different GPU. `rank` is empty if the user named the GPU.
  [[nodiscard]] std::unique_ptr<Backend> for_worker(const ExecutionOptions& execution,
                                                    const std::function<int()>& rank,
                                                    Warnings& warnings) const;
};

const DevicePolicy& this_machine();

// Whether the options allow an array on GPU number `gpu` to be computed there. `names_a_gpu` means
// that the user chose `options.execution.gpu` explicitly.
bool may_stay_on_gpu(const Options& options, bool names_a_gpu, int gpu);

int threads_of(const ExecutionOptions& execution);

// Makes one thread the default, for a task of a scheduler such as Dask that already runs a task on
// each core.
ExecutionOptions single_threaded_by_default(ExecutionOptions execution);

}  // namespace clino
