// Reads the limits that Linux puts on a container.

#include <fstream>
#include <string>
#include "core/platform/machine.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

// An unlimited quota is "max" in cgroup v2, which fails to parse as a number, and -1 in v1.
std::optional<Index> quota_in(const fs::path& group) {
  Index quota = 0;
  Index period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return ceil_div(quota, period);
}

std::optional<Index> memory_in(const fs::path& group) {
  Index bytes = 0;
  if (std::ifstream(group / "memory.max") >> bytes ||
      std::ifstream(group / "memory.limit_in_bytes") >> bytes)
    return bytes;
  return std::nullopt;
}

// Returns the smallest limit among this process's cgroup and its ancestors.
std::optional<Index> tightest_limit(const fs::path& root, const std::string& controller,
                                    std::optional<Index> (*limit_in)(const fs::path&)) {
  std::optional<Index> tightest;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {  // id:controllers:path
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() &&
        ("," + controllers + ",").find("," + controller + ",") == std::string::npos) {
      continue;
    }
    const fs::path mount = root / "sys/fs/cgroup" / controllers;
    for (auto group = fs::path(line.substr(second + 1)).relative_path();;
         group = group.parent_path()) {
      if (const auto limit = limit_in(mount / group)) {
        tightest = std::min(*limit, tightest.value_or(*limit));
      }
      if (group.empty()) break;
    }
  }
  return tightest;
}

}  // namespace

std::optional<int> cgroup_cores(const fs::path& root) {
  return tightest_limit(root, "cpu", quota_in);
}

std::optional<Index> cgroup_memory(const fs::path& root) {
  return tightest_limit(root, "memory", memory_in);
}

}  // namespace clino
