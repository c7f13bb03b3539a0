#include "io/input_files.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/file_status.hpp"

namespace clino {

InputFiles::InputFiles(std::initializer_list<std::vector<std::string>> lists_of_paths) {
  for (const std::vector<std::string>& paths : lists_of_paths) {
    for (const std::string& path : paths) {
      if (const auto status = status_of(path)) ids_.emplace(status->st_dev, status->st_ino);
    }
  }
}

bool InputFiles::contains(const std::filesystem::path& path) const {
  const auto status = status_of(path);
  return status && ids_.contains({status->st_dev, status->st_ino});
}

void InputFiles::refuse_to_destroy(const std::filesystem::path& path,
                                   const std::string& output) const {
  if (contains(path)) {
    throw OutputError(fmt::format(
        "Writing {} would destroy {}, which is a file of the input; name another output.", output,
        path.string()));
  }
}

}  // namespace clino
