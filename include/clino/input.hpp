#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)
namespace clino {

/// Where a job's heights come from.
class Input {
 public:
  /// Anything that GDAL opens, a text grid, a folder of tiles, or "@" and the path of a list of
  /// them.
  Input(std::string path) : paths_{std::move(path)} {}
  Input(const char* path) : paths_{path} {}
  Input(const std::filesystem::path& path) : paths_{path.string()} {}

  /// Tiles on one grid. Where they overlap, the last that has a height wins.
  Input(std::vector<std::string> paths) : paths_(std::move(paths)) {}

  /// An open GDALDatasetH, of the GDAL that clino links. It stays the caller's, who must not use it
  /// until the job has ended.
  static Input dataset(void* handle) {
    Input input(std::vector<std::string>{});
    input.handle_ = handle;
    return input;
  }

  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }
  [[nodiscard]] void* handle() const { return handle_; }

 private:
  std::vector<std::string> paths_;
  void* handle_ = nullptr;
};

}  // namespace clino
#pragma GCC visibility pop
