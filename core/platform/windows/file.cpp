#include "core/platform/file.hpp"

#include <utility>

#include "core/platform/file_system.hpp"
#include "core/platform/windows/win32.hpp"

namespace clino {
namespace {

OVERLAPPED at_offset(std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

// Network shares refuse very large transfers.
DWORD one_transfer(std::size_t bytes) {
  return static_cast<DWORD>(std::min<std::size_t>(bytes, 16 << 20));
}

}  // namespace

File::File(const Path& path, std::string output) : output_(std::move(output)) {
  OwnedHandle file = open_shared(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
  LARGE_INTEGER size{};
  if (!file || !GetFileSizeEx(file.get(), &size)) fail_to_write(output_, last_error());
  size_ = size.QuadPart;
  descriptor_ = file.release();
}

File::~File() {
  if (descriptor_ != nullptr) CloseHandle(descriptor_);
}

std::size_t File::read(std::uint64_t offset, std::span<std::byte> into) {
  std::size_t done = 0;
  while (done < into.size()) {
    OVERLAPPED place = at_offset(offset + done);
    DWORD count = 0;
    if (!ReadFile(descriptor_, &into[done], one_transfer(into.size() - done), &count, &place) &&
        GetLastError() != ERROR_HANDLE_EOF)
      fail_to_write(output_, last_error());
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    OVERLAPPED place = at_offset(offset + done);
    DWORD count = 0;
    if (!WriteFile(descriptor_, &bytes[done], one_transfer(bytes.size() - done), &count, &place))
      fail_to_write(output_, last_error());
    done += count;
  }
  size_ = std::max<std::uint64_t>(size_, offset + bytes.size());
}

void File::reserve(Index bytes) {
  FILE_ALLOCATION_INFO room{};
  room.AllocationSize.QuadPart = static_cast<Index>(size_) + bytes;
  // Many file systems cannot preallocate, so only a lack of space is an error.
  const std::error_code error =
      error_unless(SetFileInformationByHandle(descriptor_, FileAllocationInfo, &room, sizeof room));
  if (is_out_of_space(error)) fail_to_write(output_, error);
}

void File::truncate(std::uint64_t size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<Index>(size);
  if (!SetFileInformationByHandle(descriptor_, FileEndOfFileInfo, &end, sizeof end))
    fail_to_write(output_, last_error());
  size_ = size;
}

bool File::try_lock() {
  OVERLAPPED place = at_offset(0);
  // A file system without locks is no reason to refuse.
  if (!LockFileEx(descriptor_, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0,
                  &place) &&
      GetLastError() == ERROR_LOCK_VIOLATION)
    return false;
  FILE_STANDARD_INFO status{};
  return GetFileInformationByHandleEx(descriptor_, FileStandardInfo, &status, sizeof status) &&
         !status.DeletePending;
}

void File::close() {
  if (!CloseHandle(std::exchange(descriptor_, nullptr))) fail_to_write(output_, last_error());
}

}  // namespace clino
