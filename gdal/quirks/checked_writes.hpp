#pragma once

#include <string>

#include "core/platform/path.hpp"

namespace clino {

// Detects failed writes on this thread while it is in scope. Most of GDAL's vector drivers do not
// check their writes, so on a full disk they leave a truncated file and report success.
class CheckedWrites {
 public:
  CheckedWrites();
  ~CheckedWrites();
  CheckedWrites(const CheckedWrites&) = delete;
  CheckedWrites& operator=(const CheckedWrites&) = delete;

  // Returns the name to give a driver in place of `path`. The driver then writes to `path` through
  // a virtual file system that records any failure.
  [[nodiscard]] static std::string name_for(const Path& path);

  // The errno of the first write that failed, or 0.
  [[nodiscard]] int error() const { return error_; }

 private:
  int error_ = 0;
  int* outer_;
};

}  // namespace clino
