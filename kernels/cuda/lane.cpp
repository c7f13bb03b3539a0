#include "kernels/cuda/lane.hpp"

#include "kernels/cuda/slope.hpp"

namespace clino::cuda {

Lane::Lane(int gpu, std::span<std::byte> memory) : gpu_(gpu) {
  check(cudaSetDevice(gpu_), "selecting the GPU");
  check(cudaHostRegister(memory.data(), memory.size(), cudaHostRegisterDefault), "pinning memory");
  pinned_.reset(memory.data());
  mirror_ = allocate<std::byte>(memory.size());
  stream_ = make_stream();
}

// After an error elsewhere, copies may still be on their way to memory that is about to be freed.
Lane::~Lane() {
  Releaser<cudaStreamSynchronize>()(stream());
}

template <class T>
T* Lane::mirrored(T* host) const {
  return reinterpret_cast<T*>(mirror_.get() +
                              (reinterpret_cast<const std::byte*>(host) - pinned_.get()));
}

void Lane::start(const Task& task, const MetricField& metric) {
  check(cudaSetDevice(gpu_), "selecting the GPU");  // the current device is the thread's own
  const MetricView device_metric = metric_.upload(metric, stream());

  Task on_device = task;
  on_device.out.data = mirrored(task.out.data);
  std::visit(
      [&]<class Height>(Heights<Height>& heights) {
        auto& [cells, halo, nodata] = heights;
        const Height* first = &cells.at(halo.left ? -1 : 0, halo.top ? -1 : 0);
        const Height* last =
            &cells.at(cells.width - (halo.right ? 0 : 1), cells.height - (halo.bottom ? 0 : 1));
        check(
            cudaMemcpyAsync(mirrored(const_cast<Height*>(first)), first,
                            (last + 1 - first) * sizeof(Height), cudaMemcpyHostToDevice, stream()),
            "copying heights to the GPU");
        cells.data = mirrored(cells.data);
      },
      on_device.heights);

  slope(on_device, device_metric, stream());

  const std::size_t pitch = task.out.stride * sizeof(float);
  check(cudaMemcpy2DAsync(task.out.data, pitch, on_device.out.data, pitch,
                          task.out.width * sizeof(float), task.out.height, cudaMemcpyDeviceToHost,
                          stream()),
        "copying results from the GPU");
}

// A failed stream has finished too: wait() reports why.
bool Lane::finished() {
  return cudaStreamQuery(stream()) != cudaErrorNotReady;
}

void Lane::wait() {
  check(cudaStreamSynchronize(stream()), "computing slope");
}

}  // namespace clino::cuda
