#pragma once

// What clino needs of a file system beyond std::filesystem.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <system_error>

namespace clino {

struct FileStatus {
  std::uint64_t device = 0;  // with the inode, it identifies the file under any of its names
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t seconds = 0;  // the modification time
  std::int64_t nanoseconds = 0;
  bool is_regular = false;
};

// Follows symbolic links. Returns nothing if there is no such file.
std::optional<FileStatus> status_of(const std::filesystem::path& path);

// Returns why this process may not read the file or list the folder, or no error if it may.
std::error_code why_unreadable(const std::filesystem::path& path, bool is_folder);

// What a rename does if the new name is already taken. Network file systems support only `replace`,
// and return an error for the other two modes.
enum class IfTaken { replace, fail, exchange };

std::error_code rename_file(const std::filesystem::path& from, const std::filesystem::path& to,
                            IfTaken if_taken = IfTaken::replace);

// Waits until the file, or everything in the folder, has reached the disk.
std::error_code sync_to_disk(const std::filesystem::path& path);

// Creates a folder that only this user can enter, in the system's temporary folder.
std::filesystem::path make_temporary_folder(std::error_code& error);

}  // namespace clino
