#pragma once

#include <atomic>
#include <climits>

#include "clino/errors.hpp"
#include "jobs/device_policy.hpp"

namespace clino::testing {

// What a GPU did with the windows that it was given.
struct GpuCounts {
  std::atomic<int> decoded = 0;
  std::atomic<int> encoded = 0;
  std::atomic<int> gathered = 0;  // their details, with no cells sent back
  std::atomic<int> declined = 0;
  std::atomic<int> calls_until_failure = INT_MAX;  // of any executor; all fail from then on
};

// A machine whose GPU counts its windows. For Device::cpu it is a stand-in, which runs the GPU's
// codecs and gathering on the host. For Device::cuda it is the real one, with each stream stalled
// at each hand-off.
DevicePolicy machine_with_gpu(Device device, GpuCounts& counts, Index memory = Index{4} << 30);

}  // namespace clino::testing
