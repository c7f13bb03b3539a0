#pragma once

#include <filesystem>
#include <optional>

#include "core/grid.hpp"

namespace clino {

// The cores that this process may use, after its affinity mask and its cgroup's quota.
int usable_cores();

// The machine's, or its cgroup's limit, in bytes.
Index usable_memory();

// The tightest limits, in whole cores and in bytes, of this process's cgroup and those above it.
// `root` is where /proc and /sys are.
std::optional<Index> cgroup_memory(const std::filesystem::path& root);
std::optional<int> cgroup_cores(const std::filesystem::path& root);

}  // namespace clino
