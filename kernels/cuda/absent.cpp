// Takes the place of backend.cpp in a build without CUDA.

#include "clino/errors.hpp"
#include "kernels/backends.hpp"

namespace clino {

GpuSearch find_gpus() {
  return {{}, "this clino was built without CUDA"};
}

std::unique_ptr<Backend> make_cuda_backend(int /*gpu*/) {
  throw DeviceError("There is no usable GPU (" + find_gpus().why_none + "); use --device cpu.");
}

}  // namespace clino
