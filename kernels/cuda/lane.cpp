#include "kernels/cuda/lane.hpp"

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

  planes_.assign(task.planes.begin(), task.planes.end());
  for (Plane& plane : planes_) plane.out.data = mirrored(plane.out.data);
  Task on_device = task;
  on_device.planes = planes_;
  std::visit(
      [&]<class Height>(Heights<Height>& heights) {
        auto& [cells, halo, nodata] = heights;
        const Height* first = &cells.at(-halo.left, -halo.top);
        const Height* last =
            &cells.at(cells.width + halo.right - 1, cells.height + halo.bottom - 1);
        check(
            cudaMemcpyAsync(mirrored(const_cast<Height*>(first)), first,
                            (last + 1 - first) * sizeof(Height), cudaMemcpyHostToDevice, stream()),
            "copying heights to the GPU");
        cells.data = mirrored(cells.data);
      },
      on_device.heights);

  compute(on_device, device_metric, stream());

  tallies_.resize(planes_.size());
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    const Plane& plane = planes_[k];
    if (plane.tally != nullptr) {
      tallies_[k].upload(*plane.tally, stream());
      tallies_[k].count(plane.out.read_only(), plane.nodata, device_metric, stream());
    }
    if (!plane.cells_wanted) continue;
    const std::size_t pitch = plane.out.stride * sizeof(float);
    check(cudaMemcpy2DAsync(task.planes[k].out.data, pitch, plane.out.data, pitch,
                            plane.out.width * sizeof(float), plane.out.height,
                            cudaMemcpyDeviceToHost, stream()),
          "copying results from the GPU");
  }
}

// A failed stream has finished too: wait() reports why.
bool Lane::finished() {
  return cudaStreamQuery(stream()) != cudaErrorNotReady;
}

void Lane::wait() {
  check(cudaStreamSynchronize(stream()), "computing");
  for (std::size_t k = 0; k < planes_.size(); ++k) {
    if (planes_[k].tally != nullptr) tallies_[k].fetch(stream());
  }
}

}  // namespace clino::cuda
