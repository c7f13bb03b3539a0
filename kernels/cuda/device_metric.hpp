#pragma once

#include "core/metric.hpp"
#include "kernels/cuda/device_array.hpp"

namespace clino::cuda {

// A MetricField's copy on the device.
class DeviceMetric {
 public:
  // Queues a copy of `field`, and returns a view of the copy. Work that uses an earlier view must
  // have finished. `field` must stay alive until the stream's work has finished.
  MetricView upload(const MetricField& field, cudaStream_t stream) {
    MetricView view = field.view();
    view.rows = rows_.upload(field.rows, stream);
    view.patches = patches_.upload(field.patches, stream);
    view.listed = listed_.upload(field.listed, stream);
    view.true_north_patches = true_north_patches_.upload(field.true_north_patches, stream);
    return view;
  }

 private:
  DeviceArray<Metric> rows_;
  DeviceArray<Patch> patches_;
  DeviceArray<Patch> true_north_patches_;
  DeviceArray<float> listed_;
};

}  // namespace clino::cuda
