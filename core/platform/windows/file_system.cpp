#include "core/platform/file_system.hpp"

#include <random>

#include "core/platform/windows/win32.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

const std::error_code held_open(ERROR_SHARING_VIOLATION, std::system_category());

// A virus scanner or an indexer opens each new file for a moment, so a refusal is not final at
// once.
template <class Action>
std::error_code with_patience(Action action) {
  for (DWORD milliseconds = 4;; milliseconds *= 2) {
    const std::error_code error = action();
    if (milliseconds > 500 || (error != held_open && error != std::errc::permission_denied))
      return error;
    Sleep(milliseconds);
  }
}

bool is_open_elsewhere(const Path& path) {
  HANDLE alone =
      CreateFileW(path.native().c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING, 0, nullptr);
  if (alone == INVALID_HANDLE_VALUE) return last_error() == held_open;
  CloseHandle(alone);
  return false;
}

// Applies `check` to a file, or to each file in a folder, and returns the first error.
std::error_code for_each_file(const Path& path, std::error_code (*check)(const Path&)) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return check(path);
  for (std::filesystem::directory_iterator entry(path, error), end; entry != end;
       entry.increment(error)) {
    if (const std::error_code inner = for_each_file(entry->path(), check)) return inner;
  }
  return error;
}

}  // namespace

std::string reason_for(const std::error_code& error) {
  if (error == held_open) return "another program has it open; close it there, and run again";
  // The C library's wording is English, like the rest of the message. The system's may not be.
  std::string reason = error.default_error_condition().message();
  while (reason.ends_with('.')) reason.pop_back();
  return lowercase(reason);
}

bool is_out_of_space(const std::error_code& error) {
  return error == std::errc::no_space_on_device ||
         error == std::error_code(ERROR_DISK_QUOTA_EXCEEDED, std::system_category());
}

Path absolute_path(const Path& path, std::error_code& error) {
  error.clear();
  if (path.string().starts_with('/')) return path;
  return std::filesystem::absolute(path, error);
}

Path canonical_path(const Path& path, std::error_code& error) {
  const OwnedHandle file = open_shared(path, 0);
  error = error_unless(file != nullptr);
  if (error) return {};
  // Some virtual drives cannot name their files.
  const Path real = path_of_handle(file.get());
  return real.empty() ? absolute_path(path, error) : real;
}

Path weakly_canonical_path(const Path& path, std::error_code& error) {
  const Path real = canonical_path(path, error);
  if (!error) return real;
  error.clear();
  if (!path.has_relative_path()) return path;
  return (weakly_canonical_path(path.parent_path(), error) / path.filename()).lexically_normal();
}

std::optional<FileStatus> status_of(const Path& path) {
  const OwnedHandle file = open_shared(path, 0);
  if (!file) return std::nullopt;
  BY_HANDLE_FILE_INFORMATION status{};
  if (GetFileType(file.get()) != FILE_TYPE_DISK || !GetFileInformationByHandle(file.get(), &status))
    return FileStatus{};  // a device, such as NUL
  const auto joined_halves = [](std::uint64_t high, DWORD low) { return high << 32 | low; };
  // Windows counts tenths of a microsecond since 1601.
  constexpr std::int64_t ticks_a_second = 10'000'000;
  constexpr std::int64_t seconds_to_1970 = 11'644'473'600;
  const auto ticks = static_cast<std::int64_t>(
      joined_halves(status.ftLastWriteTime.dwHighDateTime, status.ftLastWriteTime.dwLowDateTime));
  return FileStatus{
      status.dwVolumeSerialNumber,
      joined_halves(status.nFileIndexHigh, status.nFileIndexLow),
      static_cast<std::int64_t>(joined_halves(status.nFileSizeHigh, status.nFileSizeLow)),
      ticks / ticks_a_second - seconds_to_1970,
      ticks % ticks_a_second * 100,
      (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0};
}

std::error_code why_unreadable(const Path& path, bool /*is_folder*/) {
  return error_unless(open_shared(path, GENERIC_READ) != nullptr);
}

std::error_code why_irreplaceable(const Path& path) {
  return for_each_file(path, [](const Path& file) {
    const DWORD attributes = GetFileAttributesW(file.native().c_str());
    if (attributes == INVALID_FILE_ATTRIBUTES) return std::error_code();
    if ((attributes & FILE_ATTRIBUTE_READONLY) != 0)
      return std::make_error_code(std::errc::permission_denied);
    return with_patience([&] { return is_open_elsewhere(file) ? held_open : std::error_code(); });
  });
}

// MinGW's opendir() adds "\*" to the path in a buffer of MAX_PATH. If that does not fit, it lists
// the working folder instead.
bool is_too_long_to_list(const Path& folder) {
  std::error_code ignored;
  return absolute_path(folder, ignored).native().size() + 2 >= MAX_PATH;
}

std::error_code rename_file(const Path& from, const Path& to, IfTaken if_taken) {
  if (if_taken == IfTaken::exchange) return std::make_error_code(std::errc::not_supported);
  const DWORD flags = if_taken == IfTaken::replace ? MOVEFILE_REPLACE_EXISTING : 0;
  const std::error_code error = with_patience(
      [&] { return error_unless(MoveFileExW(from.native().c_str(), to.native().c_str(), flags)); });
  // Windows says "access denied" for a file that is open, even if its reader allows deleting it.
  return error == std::errc::permission_denied && is_open_elsewhere(to) ? held_open : error;
}

std::error_code sync_to_disk(const Path& path) {
  return for_each_file(path, [](const Path& name) {
    return with_patience([&] {
      const OwnedHandle file = open_shared(name, GENERIC_WRITE);
      // A file system that cannot sync at all answers ERROR_INVALID_FUNCTION.
      return error_unless(
          file && (FlushFileBuffers(file.get()) || GetLastError() == ERROR_INVALID_FUNCTION));
    });
  });
}

// Each user has a temporary folder of their own, whose permissions the new folder inherits.
Path make_temporary_folder(std::error_code& error) {
  std::random_device random;
  const Path folder = Path(std::filesystem::temp_directory_path(error)) /
                      fmt::format("clino-{:08x}{:08x}", random(), random());
  if (!error) error = error_unless(CreateDirectoryW(folder.native().c_str(), nullptr));
  return folder;
}

}  // namespace clino
