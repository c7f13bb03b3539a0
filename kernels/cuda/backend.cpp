#include "core/text.hpp"
#include "kernels/backends.hpp"
#include "kernels/cuda/lane.hpp"

namespace clino {
namespace {

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(Gpu gpu) : gpu_(std::move(gpu)) {
    // Not by selecting it, which would change the calling thread's current GPU.
    cuda::check(cudaInitDevice(gpu_.index, 0, 0), "starting");
  }

  std::unique_ptr<BackendLane> open_lane(std::span<std::byte> memory) override {
    return std::make_unique<cuda::Lane>(gpu_.index, memory);
  }

  [[nodiscard]] DeviceUsed used() const override { return {Device::cuda, gpu_.name}; }

 private:
  Gpu gpu_;
};

std::string reason_for(cudaError_t status) {
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  return fmt::format("no NVIDIA driver for CUDA {} is installed", CUDART_VERSION / 1000);
}

}  // namespace

GpuSearch find_gpus() {
  GpuSearch search;
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  for (int index = 0; status == cudaSuccess && index < count; ++index) {
    cudaDeviceProp properties{};
    status = cudaGetDeviceProperties(&properties, index);
    if (status != cudaSuccess) break;
    search.found.push_back({index, properties.name, 10 * properties.major + properties.minor,
                            static_cast<Index>(properties.totalGlobalMem)});
  }
  cudaGetLastError();
  if (search.found.empty()) {
    search.why_none = reason_for(status == cudaSuccess ? cudaErrorNoDevice : status);
  }
  return search;
}

std::unique_ptr<Backend> make_cuda_backend(int gpu) {
  const auto [found, why_none] = find_gpus();
  if (found.empty()) {
    throw DeviceError("There is no usable GPU (" + why_none + "); use --device cpu.");
  }
  if (gpu >= std::ssize(found)) {
    throw DeviceError(
        fmt::format("There is no GPU number {}; use --device cuda:0{}.", gpu,
                    found.size() > 1 ? fmt::format(" to cuda:{}", found.size() - 1) : ""));
  }
  return std::make_unique<CudaBackend>(found[gpu]);
}

}  // namespace clino
