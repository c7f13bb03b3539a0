#pragma once

#include <vector>

#include "core/metric.hpp"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {

// A MetricField's copy on the device.
class DeviceMetric {
 public:
  // Work that uses an earlier view must have finished. `field` must last until the stream's has.
  MetricView upload(const MetricField& field, cudaStream_t stream) {
    MetricView view = field.view();
    view.rows = rows_.upload(field.rows, stream);
    view.patches = patches_.upload(field.patches, stream);
    view.listed = listed_.upload(field.listed, stream);
    return view;
  }

 private:
  template <class T>
  class Array {
   public:
    const T* upload(const std::vector<T>& values, cudaStream_t stream) {
      if (values.empty()) return nullptr;
      if (values.size() > capacity_) {
        memory_ = allocate<T>(values.capacity());
        capacity_ = values.capacity();
      }
      check(cudaMemcpyAsync(memory_.get(), values.data(), values.size() * sizeof(T),
                            cudaMemcpyHostToDevice, stream),
            "copying distances to the GPU");
      return memory_.get();
    }

   private:
    DeviceMemory<T> memory_;
    std::size_t capacity_ = 0;
  };

  Array<Metric> rows_;
  Array<Patch> patches_;
  Array<float> listed_;
};

}  // namespace clino::cuda
