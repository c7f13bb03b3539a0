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

// Starts CUDA on that GPU, which takes a good part of a second. Throws DeviceError if it cannot.
std::unique_ptr<Backend> make_cuda_backend(int gpu);

// Queues a task whose cells are on the current GPU, and returns. A plane with no data gets scratch
// memory. If `classes` has any, the first plane becomes their numbers.
void compute_on_device(Task task, const MetricField& metric, const TallyRules& classes,
                       CUstream_st* stream);

// New memory on that GPU, once the work that `fill` queues on the default stream has finished.
std::shared_ptr<float> fill_on_gpu(int gpu, Index cells, const std::function<void(float*)>& fill);

void wait_for_default_stream(int gpu);

struct GpuSearch {
  std::vector<Gpu> found;
  std::string why_none;
};

GpuSearch find_gpus();

}  // namespace clino
