#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clino/devices.hpp"
#include "core/backend.hpp"

namespace clino {

std::unique_ptr<Backend> make_cpu_backend();

// Starts CUDA on that GPU, which takes a good part of a second. Throws DeviceError if it cannot.
std::unique_ptr<Backend> make_cuda_backend(int gpu);

struct GpuSearch {
  std::vector<Gpu> found;
  std::string why_none;
};

GpuSearch find_gpus();

}  // namespace clino
