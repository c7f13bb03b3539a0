#pragma once

#include <cstdint>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace clino {

struct Gpu {
  int index = 0;
  std::string name;
  int compute_capability = 0;  ///< 90 for 9.0
  std::int64_t memory = 0;     ///< bytes
};

struct Devices {
  std::string cpu_target;  ///< the vector instruction set in use
  int cpu_threads = 0;     ///< the cores usable under the affinity mask and cgroup quota
  std::vector<Gpu> gpus;
  std::string why_no_gpu;  ///< empty if a GPU was found
};

/// Returns the CPU and GPUs that this machine offers. Works even with no GPU and no driver.
Devices devices();

}  // namespace clino
#pragma GCC visibility pop
