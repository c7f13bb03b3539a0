#include "core/platform/libraries.hpp"

#include "core/platform/windows/win32.hpp"
// This header needs <windows.h> first.
#include <psapi.h>

#include <set>
#include <stdexcept>
#include <vector>

#include "core/platform/file_system.hpp"

namespace clino {
namespace {

Path path_of_module(HMODULE module) {
  std::wstring name(longest_path, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), longest_path));
  return to_utf8(name);
}

void* symbol_in(HMODULE module, const char* symbol) {
  return module != nullptr ? reinterpret_cast<void*>(GetProcAddress(module, symbol)) : nullptr;
}

}  // namespace

Path binary_folder() {
  return Path(library_containing(reinterpret_cast<void*>(&binary_folder))).parent_path();
}

void* load_symbol(const Path& library, const char* symbol) {
  // With this flag, the libraries that it needs are looked for beside it.
  void* const found = symbol_in(
      LoadLibraryExW(library.native().c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH), symbol);
  if (found != nullptr) return found;
  const std::error_code error = last_error();
  throw std::runtime_error(library.string() + ": " + reason_for(error));
}

std::string library_containing(const void* address) {
  HMODULE module = nullptr;
  return GetModuleHandleExW(
             GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
             static_cast<const wchar_t*>(address), &module)
             ? path_of_module(module).string()
             : "";
}

// Of several that match, the first by name is taken: libhdf5.dll, and not libhdf5_hl.dll.
std::string loaded_library_named(std::string_view start_of_name) {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(),
                     static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(HMODULE)));
  std::set<std::string> found;
  for (HMODULE module : modules) {
    const Path path = path_of_module(module);
    if (path.filename().string().starts_with(start_of_name)) found.insert(path);
  }
  return found.empty() ? "" : *found.begin();
}

void* loaded_symbol(const std::string& library, const char* symbol) {
  return library.empty() ? nullptr
                         : symbol_in(GetModuleHandleW(Path(library).native().c_str()), symbol);
}

}  // namespace clino
