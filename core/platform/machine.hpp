#pragma once

#include <filesystem>
#include <optional>

#include "core/grid.hpp"

namespace clino {

// Returns how many cores this process may use, given its affinity mask and its cgroup's quota.
int usable_cores();

// Returns the machine's physical memory in bytes, or the cgroup's limit if that is lower.
Index usable_memory();

// These return the tightest limit of this process's cgroup and its ancestors, in bytes or in whole
// cores, or nullopt if none is set. `root` is the folder that holds /proc and /sys.
std::optional<Index> cgroup_memory(const std::filesystem::path& root);
std::optional<int> cgroup_cores(const std::filesystem::path& root);

}  // namespace clino
