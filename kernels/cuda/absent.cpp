// Takes the place of the rest of this folder in a build without CUDA.

#include "clino/errors.hpp"
#include "kernels/backends.hpp"

namespace clino {
namespace {

[[noreturn]] void refuse() {
  throw DeviceError("There is no usable GPU (" + find_gpus().why_none + "); use --device cpu.");
}

}  // namespace

GpuSearch find_gpus() {
  return {{}, "this clino was built without CUDA"};
}

std::unique_ptr<Backend> make_cuda_backend(int /*gpu*/) {
  refuse();
}

void compute_on_device(Task /*task*/, const MetricField& /*metric*/, const BatchLayers& /*layers*/,
                       const TallyRules& /*classes*/, CUstream_st* /*stream*/) {
  refuse();
}

void wait_for_default_stream(int /*gpu*/) {
  refuse();
}

std::shared_ptr<float> fill_on_gpu(int /*gpu*/, Index /*cells*/,
                                   const std::function<void(float*)>& /*fill*/) {
  refuse();
}

}  // namespace clino
