#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>

namespace clino {

// Of what the path leads to; nothing if there is no such file.
inline std::optional<struct stat> status_of(const std::filesystem::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

}  // namespace clino
