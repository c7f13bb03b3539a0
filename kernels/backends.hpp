#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "clino/devices.hpp"
#include "core/pipeline/backend.hpp"
#include "core/totals/words.hpp"

struct CUstream_st;

namespace clino {

std::unique_ptr<Backend> make_cpu_backend();

// Starts CUDA on GPU number `gpu`, which takes a good part of a second. Throws DeviceError if that
// GPU does not exist or cannot be started.
std::unique_ptr<Backend> make_cuda_backend(int gpu);

// Queues a task whose arrays are on the current GPU, and returns without waiting. A plane whose
// data pointer is null is computed into scratch memory. If `classes` has any breaks, the values of
// the first plane are replaced by their class numbers. Throws UsageError if an array is not in the
// GPU's memory, and DeviceError if CUDA fails.
void compute_on_device(Task task, const MetricField& metric, const BatchLayers& layers,
                       const TallyRules& classes, CUstream_st* stream);

// Allocates `cells` floats on the GPU and passes them to `fill`, which queues work on the default
// stream. Returns the memory once that work has finished.
std::shared_ptr<float> fill_on_gpu(int gpu, Index cells, const std::function<void(float*)>& fill);

void wait_for_default_stream(int gpu);

struct GpuSearch {
  std::vector<Gpu> found;
  std::string why_none;  // the reason, if `found` is empty
};

GpuSearch find_gpus();

}  // namespace clino
