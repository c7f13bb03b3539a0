#include "gdal/quirks/checked_writes.hpp"

#include <cerrno>
#include <mutex>
#include <utility>

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

constexpr const char* checked_prefix = "/vsiclino-checked/";

thread_local int* first_write_error = nullptr;

void note_unless(bool succeeded) {
  if (!succeeded && first_write_error != nullptr && *first_write_error == 0)
    *first_write_error = errno != 0 ? errno : EIO;
}

int noting_failure(int status) {
  note_unless(status == 0);
  return status;
}

// GDAL gives its callbacks the name without the prefix, which ends in the path's first slash.
std::string real_path(const char* name) {
  return Path(name).has_root_name() ? name : std::string("/") + name;
}

VSILFILE* real_file(void* file) {
  return static_cast<VSILFILE*>(file);
}

// The C library buffers writes, so their failure may show only in a later seek, flush or close.
void install_checked_file_system() {
  const std::unique_ptr<VSIFilesystemPluginCallbacksStruct,
                        Closer<VSIFreeFilesystemPluginCallbacksStruct>>
      calls(VSIAllocFilesystemPluginCallbacksStruct());
  calls->stat = [](void*, const char* name, VSIStatBufL* status, int flags) {
    return VSIStatExL(real_path(name).c_str(), status, flags);
  };
  calls->unlink = [](void*, const char* name) { return VSIUnlink(real_path(name).c_str()); };
  calls->read_dir = [](void*, const char* name, int limit) {
    return VSIReadDirEx(real_path(name).c_str(), limit);
  };
  calls->open = [](void*, const char* name, const char* access) -> void* {
    VSILFILE* file = VSIFOpenL(real_path(name).c_str(), access);
    note_unless(file != nullptr || access[0] == 'r');
    return file;
  };
  calls->tell = [](void* file) { return VSIFTellL(real_file(file)); };
  calls->eof = [](void* file) { return VSIFEofL(real_file(file)); };
  calls->read = [](void* file, void* into, std::size_t size, std::size_t count) {
    return VSIFReadL(into, size, count, real_file(file));
  };
  calls->write = [](void* file, const void* bytes, std::size_t size, std::size_t count) {
    const std::size_t written = VSIFWriteL(bytes, size, count, real_file(file));
    note_unless(written == count || size == 0);
    return written;
  };
  calls->seek = [](void* file, vsi_l_offset offset, int origin) {
    return noting_failure(VSIFSeekL(real_file(file), offset, origin));
  };
  calls->truncate = [](void* file, vsi_l_offset size) {
    return noting_failure(VSIFTruncateL(real_file(file), size));
  };
  calls->flush = [](void* file) { return noting_failure(VSIFFlushL(real_file(file))); };
  calls->close = [](void* file) { return noting_failure(VSIFCloseL(real_file(file))); };
  if (VSIInstallPluginHandler(checked_prefix, calls.get()) != 0)
    throw Error("GDAL would not take clino's file system for checked writes.");
}

}  // namespace

CheckedWrites::CheckedWrites() : outer_(std::exchange(first_write_error, &error_)) {}

CheckedWrites::~CheckedWrites() {
  first_write_error = outer_;
}

std::string CheckedWrites::name_for(const Path& path) {
  static std::once_flag installed;
  std::call_once(installed, install_checked_file_system);
  std::error_code shows_when_the_file_is_opened;
  const std::string whole = absolute_path(path, shows_when_the_file_is_opened);
  return checked_prefix + whole.substr(whole.starts_with('/') ? 1 : 0);
}

}  // namespace clino
