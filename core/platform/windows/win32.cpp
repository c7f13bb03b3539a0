#include "core/platform/windows/win32.hpp"

namespace clino {

std::wstring to_utf16(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                  wide.data(), static_cast<int>(wide.size())));
  return wide;
}

std::string to_utf8(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                   bytes.data(), static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

OwnedHandle open_shared(const Path& path, DWORD access, DWORD disposition) {
  constexpr DWORD everything = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const DWORD folders_too = disposition == OPEN_EXISTING ? FILE_FLAG_BACKUP_SEMANTICS : 0;
  HANDLE file = CreateFileW(path.native().c_str(), access, everything, nullptr, disposition,
                            folders_too, nullptr);
  return {file == INVALID_HANDLE_VALUE ? nullptr : file, CloseHandle};
}

Path path_of_handle(HANDLE file) {
  std::wstring name(longest_path, L'\0');
  name.resize(GetFinalPathNameByHandleW(file, name.data(), longest_path, 0));
  return to_utf8(name);
}

}  // namespace clino
