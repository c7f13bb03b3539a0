#pragma once

// What clino needs of a file system beyond std::filesystem.

#include <cstdint>
#include <optional>
#include <string>
#include <system_error>

#include "core/platform/path.hpp"

namespace clino {

// Words a system's error to follow a colon: "permission denied".
std::string reason_for(const std::error_code& error);
bool is_out_of_space(const std::error_code& error);

// These stand in for std::filesystem's absolute, canonical and weakly_canonical, which on Windows
// know neither network shares nor links.
Path absolute_path(const Path& path, std::error_code& error);
Path canonical_path(const Path& path, std::error_code& error);
Path weakly_canonical_path(const Path& path, std::error_code& error);

struct FileStatus {
  std::uint64_t device = 0;  // with the inode, it identifies the file under any of its names
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t seconds = 0;  // the modification time
  std::int64_t nanoseconds = 0;
  bool is_regular = false;
};

// Follows symbolic links. Returns nothing if there is no such file.
std::optional<FileStatus> status_of(const Path& path);

// Returns why this process may not read the file or list the folder, or no error if it may.
std::error_code why_unreadable(const Path& path, bool is_folder);

// Returns why the file cannot be replaced or removed in a folder that may be written. Only Windows
// has such reasons: another program has the file open, or it is marked as read-only.
std::error_code why_irreplaceable(const Path& path);

// Whether the folder's path is too long for std::filesystem to list it. Only Windows has such a
// limit.
bool is_too_long_to_list(const Path& folder);

// What a rename does if the new name is already taken. Network file systems support only `replace`,
// and return an error for the other two modes. Windows has no `exchange`.
enum class IfTaken { replace, fail, exchange };

std::error_code rename_file(const Path& from, const Path& to, IfTaken if_taken = IfTaken::replace);

// Waits until the file, or everything in the folder, has reached the disk.
std::error_code sync_to_disk(const Path& path);

// Creates a folder that only this user can enter, in the system's temporary folder.
Path make_temporary_folder(std::error_code& error);

}  // namespace clino
