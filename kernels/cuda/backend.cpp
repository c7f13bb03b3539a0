#include <future>

#include "core/text.hpp"
#include "kernels/backends.hpp"
#include "kernels/cuda/executor.hpp"

namespace clino {
namespace {

// Returns the GPU's free memory in bytes. Changes the calling thread's current GPU.
Index free_memory(int gpu) {
  std::size_t free = 0;
  std::size_t all = 0;
  cuda::check(cudaSetDevice(gpu), "selecting the GPU");
  cuda::check(cudaMemGetInfo(&free, &all), "asking for free memory");
  return static_cast<Index>(free);
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(Gpu gpu) : gpu_(std::move(gpu)) {
    // cudaSetDevice() would start the GPU too, but would change the calling thread's current GPU.
    cuda::check(cudaInitDevice(gpu_.index, 0, 0), "starting");
  }

  std::unique_ptr<Executor> open_executor(std::span<std::byte> memory) override {
    return std::make_unique<cuda::StreamExecutor>(gpu_.index, memory, workspaces_);
  }

  [[nodiscard]] DeviceUsed used() const override { return {Device::cuda, gpu_.name}; }

  [[nodiscard]] Index codec_memory() override {
    std::call_once(asked_, [this] {
      const Index free = std::async(std::launch::async, free_memory, gpu_.index).get();
      codec_memory_ = std::min(free / 4 * 3, Index{12} << 30);
    });
    return codec_memory_;
  }

 private:
  Gpu gpu_;
  std::once_flag asked_;  // free memory is measured once, before any executor allocates
  Index codec_memory_ = 0;
  cuda::Workspaces workspaces_;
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
