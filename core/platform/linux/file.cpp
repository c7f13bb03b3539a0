#include "core/platform/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace clino {

File::File(const Path& path, std::string output)
    : output_(std::move(output)),
      descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)) {
  if (descriptor_ < 0) fail_to_write(output_, errno);
  size_ = std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::size_t File::read(std::uint64_t offset, std::span<std::byte> into) {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t count =
        pread(descriptor_, &into[done], into.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_to_write(output_, errno);
    done += std::max<ssize_t>(count, 0);
  }
  return done;
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) fail_to_write(output_, errno);
    done += std::max<ssize_t>(count, 0);
  }
  size_ = std::max<std::uint64_t>(size_, offset + bytes.size());

  constexpr std::uint64_t batch = 8 << 20;
  if (write_behind_ && size_ - sent_ >= batch) {
    // This only starts the write-back early. The later sync reports any failure.
    sync_file_range(descriptor_, static_cast<off_t>(sent_), static_cast<off_t>(size_ - sent_),
                    SYNC_FILE_RANGE_WRITE);
    sent_ = size_;
  }
}

void File::reserve(Index bytes) {
  // Many file systems cannot preallocate, so only a lack of space is an error.
  if (fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(size_), bytes) != 0 &&
      (errno == ENOSPC || errno == EDQUOT)) {
    fail_to_write(output_, errno);
  }
}

void File::truncate(std::uint64_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail_to_write(output_, errno);
  size_ = size;
}

bool File::try_lock() {
  // A file system without locks is no reason to refuse.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  struct stat status{};
  return fstat(descriptor_, &status) == 0 && status.st_nlink > 0;
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_to_write(output_, errno);
}

}  // namespace clino
