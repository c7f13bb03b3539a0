#include "core/platform/stream.hpp"

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/platform/windows/win32.hpp"
#include "core/text.hpp"

namespace clino {

Path file_on_stdin() {
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  return GetFileType(input) == FILE_TYPE_DISK ? path_of_handle(input) : Path();
}

InputStream::InputStream(const std::string& path)
    : name_(path.empty() ? "standard input" : path),
      descriptor_(path.empty() ? GetStdHandle(STD_INPUT_HANDLE)
                               : open_shared(path, GENERIC_READ).release()) {
  if (descriptor_ == nullptr) fail();
  if (DWORD mode = 0; GetConsoleMode(descriptor_, &mode))
    throw InputError("Standard input is a terminal; pipe a DEM in, or name its file.");
}

InputStream::~InputStream() {
  if (descriptor_ != GetStdHandle(STD_INPUT_HANDLE)) CloseHandle(descriptor_);
}

void InputStream::fail() const {
  throw InputError(fmt::format("Cannot read {}: {}.", name_, reason_for(last_error())));
}

std::size_t InputStream::read(std::span<std::byte> into, std::chrono::milliseconds /*patience*/) {
  DWORD count = 0;
  if (ReadFile(descriptor_, into.data(), static_cast<DWORD>(into.size()), &count, nullptr)) {
    // From a pipe that is still open, no bytes are only an empty write.
    has_ended_ = count == 0 && !PeekNamedPipe(descriptor_, nullptr, 0, nullptr, nullptr, nullptr);
    return count;
  }
  has_ended_ = GetLastError() == ERROR_BROKEN_PIPE;
  if (!has_ended_ && GetLastError() != ERROR_OPERATION_ABORTED) fail();
  return 0;
}

}  // namespace clino
