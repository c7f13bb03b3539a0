#include "core/platform/file_system.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>

#include "core/text.hpp"

namespace clino {
namespace {

std::error_code error_unless(bool succeeded) {
  return succeeded ? std::error_code() : std::error_code(errno, std::generic_category());
}

}  // namespace

std::string reason_for(const std::error_code& error) {
  return lowercase(error.message());
}

bool is_out_of_space(const std::error_code& error) {
  return error.value() == ENOSPC || error.value() == EDQUOT;
}

Path absolute_path(const Path& path, std::error_code& error) {
  return std::filesystem::absolute(path, error);
}

Path canonical_path(const Path& path, std::error_code& error) {
  return std::filesystem::canonical(path, error);
}

Path weakly_canonical_path(const Path& path, std::error_code& error) {
  return std::filesystem::weakly_canonical(path, error);
}

std::optional<FileStatus> status_of(const Path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileStatus{status.st_dev,         status.st_ino,          status.st_size,
                    status.st_mtim.tv_sec, status.st_mtim.tv_nsec, S_ISREG(status.st_mode)};
}

std::error_code why_unreadable(const Path& path, bool is_folder) {
  return error_unless(
      faccessat(AT_FDCWD, path.c_str(), is_folder ? R_OK | X_OK : R_OK, AT_EACCESS) == 0);
}

std::error_code why_irreplaceable(const Path& /*path*/) {
  return {};
}

bool is_too_long_to_list(const Path& /*folder*/) {
  return false;
}

std::error_code rename_file(const Path& from, const Path& to, IfTaken if_taken) {
  if (if_taken == IfTaken::replace) return error_unless(rename(from.c_str(), to.c_str()) == 0);
  const unsigned flag = if_taken == IfTaken::fail ? RENAME_NOREPLACE : RENAME_EXCHANGE;
  return error_unless(renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flag) == 0);
}

std::error_code sync_to_disk(const Path& path) {
  std::error_code error;
  const auto sync = std::filesystem::is_directory(path, error) ? syncfs : fsync;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // A file system that cannot sync at all answers EINVAL.
  error = error_unless(descriptor >= 0 && (sync(descriptor) == 0 || errno == EINVAL));
  if (descriptor >= 0) close(descriptor);
  return error;
}

Path make_temporary_folder(std::error_code& error) {
  std::string pattern = std::filesystem::temp_directory_path(error) / "clino-XXXXXX";
  if (!error) error = error_unless(mkdtemp(pattern.data()) != nullptr);
  return pattern;
}

}  // namespace clino
