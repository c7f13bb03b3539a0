#include "io/publish/scratch_folder.hpp"

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/platform/process.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view scratch_suffix = ".clino-tmp";

std::string folder_name(const std::string& file) {
  constexpr std::size_t longest = 200;  // plus a 20-digit hash; the system allows 255
  if (file.size() <= longest + 20) return fmt::format(".{}{}", file, scratch_suffix);
  return fmt::format(".{}{}{}", file.substr(0, longest), std::hash<std::string>()(file),
                     scratch_suffix);
}

}  // namespace

ScratchFolder::ScratchFolder(const Path& target, std::string output, const InputFiles& inputs,
                             IfBusy if_busy)
    : output_(std::move(output)) {
  for (int others = 0;; ++others) {
    const std::string name = target.filename();
    folder_ =
        target.parent_path() / folder_name(others == 0 ? name : fmt::format("{}.{}", name, others));
    // This allows for the folders within, which for a Zarr store include one for each variable.
    const std::size_t within = lowercase(name).ends_with(".zarr") ? 16 + name.size() + 40 : 16;
    if (is_too_long_to_list(folder_ / std::string(within, 'x'))) {
      throw OutputError(fmt::format(
          "The path of {} is too long for Windows; use a shorter folder or name.", output_));
    }
    std::error_code ignored;
    for (fs::recursive_directory_iterator left(folder_, ignored), end; left != end;
         left.increment(ignored)) {
      inputs.refuse_to_destroy(left->path(), output_);
    }
    if (lock()) break;
    if (if_busy == IfBusy::refuse || others == 100) {
      throw OutputError(
          fmt::format("Another run is writing {}; wait for it or name another file.", output_));
    }
  }
  clear();
}

ScratchFolder::ScratchFolder(std::string output) : output_(std::move(output)) {
  std::error_code error;
  folder_ = make_temporary_folder(error);
  if (error) fail_to_write(fmt::format("the temporary folder (TMPDIR) for {}", output_), error);
}

ScratchFolder::~ScratchFolder() {
  clear();
  // The lock is held until everything else has been removed.
  std::error_code ignored;
  fs::remove(folder_ / "lock", ignored);
  lock_.reset();
  fs::remove(folder_, ignored);
}

bool ScratchFolder::lock() {
  std::error_code error;
  fs::create_directory(folder_, error);
  if (error == std::errc::no_such_file_or_directory)
    throw OutputError(fmt::format("Cannot write {}: its folder does not exist.", output_));
  if (error && error != std::errc::file_exists) fail_to_write(output_, error);
  if (!fs::is_directory(fs::symlink_status(folder_, error))) {
    throw OutputError(
        fmt::format("Cannot write {} because {} is in the way.", output_, folder_.string()));
  }
  return lock_.emplace(folder_ / "lock", output_).try_lock();
}

void ScratchFolder::clear() const {
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; entry != end; entry.increment(error)) {
    if (entry->path().filename() != "lock") fs::remove_all(entry->path(), error);
  }
}

void ScratchFolder::require_space(double bytes, std::string_view advice,
                                  double existing_bytes) const {
  const auto refuse_over = [&](std::uintmax_t available, const char* limit) {
    if (bytes <= static_cast<double>(available)) return;
    throw OutputError(fmt::format("{} needs at least {}, but {}{}{}.", output_,
                                  readable_bytes(static_cast<Index>(bytes)), limit,
                                  readable_bytes(static_cast<Index>(available)), advice),
                      {}, ErrorCode::no_space);
  };
  std::error_code error;
  // Some network file systems report no size at all.
  if (const fs::space_info disk = fs::space(folder_, error); !error && disk.capacity > 0) {
    refuse_over(disk.available, "the disk's free space is ");
  }
  bytes += existing_bytes;
  refuse_over(file_size_limit(), "the limit on a file's size is ");
}

void ScratchFolder::require_room_left(std::uintmax_t largest_file) const {
  std::error_code error;
  if (const fs::space_info disk = fs::space(folder_, error);
      !error && disk.capacity > 0 && disk.available == 0)
    fail_to_write(output_, ENOSPC);
  if (largest_file >= file_size_limit()) fail_to_write(output_, EFBIG);
}

void remove_abandoned_scratch(const Path& folder, const InputFiles& inputs) {
  std::vector<std::string> targets;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = Path(entry->path()).filename();
    if (name.starts_with('.') && name.ends_with(scratch_suffix) &&
        name.size() > scratch_suffix.size() + 1) {
      targets.push_back(name.substr(1, name.size() - 1 - scratch_suffix.size()));
    }
  }
  for (const std::string& target : targets) {
    try {
      const ScratchFolder taken_and_removed(folder / target, target, inputs, IfBusy::refuse);
    } catch (const OutputError&) {
      continue;  // the folder is in use, or must not be removed
    }
  }
}

}  // namespace clino
