#pragma once

#include "core/platform/file_system.hpp"

namespace clino {

// Whether `path` is a Zarr store: a folder that stands for one raster file.
inline bool is_zarr_store(const Path& path) {
  return status_of(path / ".zgroup") || status_of(path / ".zarray") ||
         status_of(path / "zarr.json");
}

}  // namespace clino
