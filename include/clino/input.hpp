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
  /// Anything that GDAL opens, a text grid, a folder of tiles, or "@" followed by the path of a
  /// file that lists tiles.
  Input(std::string path) : paths_{std::move(path)} {}
  Input(const char* path) : paths_{path} {}
  Input(const std::filesystem::path& path) : paths_{path.string()} {}

  /// Tiles on one grid. Where tiles overlap, the last one that has a height for the cell wins.
  Input(std::vector<std::string> paths) : paths_(std::move(paths)) {}

  /// Wraps an open GDALDatasetH, which must come from the GDAL library that clino links. The caller
  /// still owns the dataset, and must not use it until the job has ended.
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
