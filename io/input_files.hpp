#pragma once

#include <sys/types.h>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace clino {

// The files that a job reads, known by any path that leads to them.
class InputFiles {
 public:
  InputFiles() = default;
  explicit InputFiles(std::initializer_list<std::vector<std::string>> lists_of_paths);

  [[nodiscard]] bool contains(const std::filesystem::path& path) const;

  // Throws OutputError if the path is one of them.
  void refuse_to_destroy(const std::filesystem::path& path, const std::string& output) const;

 private:
  std::set<std::pair<dev_t, ino_t>> ids_;
};

}  // namespace clino
