#pragma once

#include <filesystem>
#include <string>

namespace clino {

// Most of GDAL's vector drivers do not check their writes, so on a full disk they make a stump and
// report success. A driver that is given one of these names writes to the real path through a file
// system of clino's own, which notes any failure on this thread.
class CheckedWrites {
 public:
  CheckedWrites();
  ~CheckedWrites();
  CheckedWrites(const CheckedWrites&) = delete;
  CheckedWrites& operator=(const CheckedWrites&) = delete;

  [[nodiscard]] static std::string name_for(const std::filesystem::path& path);

  // The errno of the first write that failed, or 0.
  [[nodiscard]] int error() const { return error_; }

 private:
  int error_ = 0;
  int* outer_;
};

}  // namespace clino
