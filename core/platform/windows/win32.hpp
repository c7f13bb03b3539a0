#pragma once

// What the files of this folder share.

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <memory>
#include <string>
#include <system_error>

#include "core/platform/path.hpp"

namespace clino {

// These two convert between UTF-8 and UTF-16. What is not valid becomes U+FFFD.
std::wstring to_utf16(std::string_view text);
std::string to_utf8(std::wstring_view text);

inline std::error_code last_error() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

inline std::error_code error_unless(bool succeeded) {
  return succeeded ? std::error_code() : last_error();
}

// The longest path that Windows allows, in UTF-16 units.
inline constexpr DWORD longest_path = 32768;

using OwnedHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

// Opens a file or a folder without keeping other programs from it. Returns null on failure.
OwnedHandle open_shared(const Path& path, DWORD access, DWORD disposition = OPEN_EXISTING);

// Returns the path of an open file, with links resolved, or an empty path.
Path path_of_handle(HANDLE file);

}  // namespace clino
