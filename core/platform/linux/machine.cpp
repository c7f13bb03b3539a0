#include "core/platform/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <thread>

namespace clino {

Index usable_memory() {
  static const Index bytes = std::min<Index>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                             cgroup_memory("/").value_or(INT64_MAX));
  return bytes;
}

int usable_cores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  // Reading the quota takes longer than a small job does.
  static const std::optional<int> quota = cgroup_cores("/");
  return std::max(1, std::min(cores, quota.value_or(cores)));
}

}  // namespace clino
