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

// Whether it is a Zarr store: a folder that stands for one raster file.
inline bool is_store(const std::filesystem::path& path) {
  return status_of(path / ".zgroup") || status_of(path / ".zarray") ||
         status_of(path / "zarr.json");
}

}  // namespace clino
