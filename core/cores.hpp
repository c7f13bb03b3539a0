#pragma once

#include <filesystem>
#include <optional>

namespace clino {

// The cores that this process may use, after its affinity mask and its cgroup's quota.
int usable_cores();

// The tightest CPU quota, in whole cores, of this process's cgroup and those above it.
// `root` is where /proc and /sys are.
std::optional<int> cgroup_cores(const std::filesystem::path& root);

}  // namespace clino
