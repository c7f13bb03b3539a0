#include "core/platform/stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {

Path file_on_stdin() {
  std::error_code absent;
  const Path file = std::filesystem::canonical("/dev/stdin", absent);
  return std::filesystem::is_regular_file(file, absent) ? file : Path();
}

// Without O_NONBLOCK, opening a named pipe would wait for its writer, and could not be stopped.
InputStream::InputStream(const std::string& path)
    : name_(path.empty() ? "standard input" : path),
      descriptor_(path.empty() ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) fail();
  if (isatty(descriptor_) != 1) return;
  close(descriptor_);
  throw InputError("Standard input is a terminal; pipe a DEM in, or name its file.");
}

InputStream::~InputStream() {
  close(descriptor_);
}

void InputStream::fail() const {
  throw InputError(
      fmt::format("Cannot read {}: {}.", name_, lowercase(std::generic_category().message(errno))));
}

std::size_t InputStream::read(std::span<std::byte> into, std::chrono::milliseconds patience) {
  pollfd ready{descriptor_, POLLIN, 0};
  if (poll(&ready, 1, static_cast<int>(patience.count())) <= 0) return 0;
  const ssize_t count = ::read(descriptor_, into.data(), into.size());
  if (count < 0 && errno != EINTR && errno != EAGAIN) fail();
  has_ended_ = count == 0;
  return std::max<ssize_t>(count, 0);
}

}  // namespace clino
