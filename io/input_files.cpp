#include "io/input_files.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/session.hpp"
#include "io/file_status.hpp"

namespace clino {

InputFile input_file(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return {path};
  // A folder's time changes when an output is made in it, and a pipe's as it is read.
  if (!S_ISREG(status->st_mode)) return {path, status->st_dev, status->st_ino};
  return {path,
          status->st_dev,
          status->st_ino,
          status->st_size,
          status->st_mtim.tv_sec,
          status->st_mtim.tv_nsec};
}

void require_unchanged(const std::vector<InputFile>& files, bool same_machine) {
  for (const InputFile& before : files) {
    InputFile now = input_file(before.path);
    if (!same_machine) std::tie(now.device, now.inode) = std::tie(before.device, before.inode);
    if (before.seconds != 0 && now != before) {
      throw InputError(fmt::format(
          "{} changed while it was being read; run again once it is complete.", before.path));
    }
  }
}

InputFiles::InputFiles(std::initializer_list<std::vector<InputFile>> lists) {
  for (const std::vector<InputFile>& files : lists)
    all_.insert(all_.end(), files.begin(), files.end());
  for (const InputFile& file : all_) {
    if (is_remote(file.path)) {
      remote_.insert(file.path);
      continue;
    }
    const bool store = file.seconds == 0 && is_store(file.path);
    has_store_ |= store;
    std::error_code ignored;
    if (file.size > 0 || store || std::filesystem::is_regular_file(file.path, ignored))
      ids_.emplace(file.device, file.inode);
  }
}

bool InputFiles::contains(const std::filesystem::path& path) const {
  if (const auto address = address_of(path)) {
    // It may be read by its public URL.
    const auto is_read_by_url = [&] {
      const GdalLog unheard;
      return remote_.contains("/vsicurl/" + text_of(VSIGetActualURL(address->for_gdal().c_str())));
    };
    const auto web = remote_.lower_bound("/vsicurl/");
    return remote_.contains(address->root + address->key) ||
           (web != remote_.end() && web->starts_with("/vsicurl/") && is_read_by_url());
  }
  const auto is_one = [&](const std::filesystem::path& one) {
    const auto status = status_of(one);
    return status && ids_.contains({status->st_dev, status->st_ino});
  };
  std::error_code absent;
  for (auto outer = has_store_ ? std::filesystem::canonical(path, absent) : "";
       outer.has_relative_path(); outer = outer.parent_path()) {
    if (is_one(outer)) return true;
  }
  if (is_one(path)) return true;
  if (!is_store(path)) return false;
  const std::string inside = std::filesystem::canonical(path, absent) / "";
  return std::ranges::any_of(all_, [&](const InputFile& file) {
    return std::filesystem::canonical(file.path, absent).string().starts_with(inside);
  });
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
