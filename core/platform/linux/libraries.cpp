#include "core/platform/libraries.hpp"

#include <dlfcn.h>
#include <link.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace clino {

Path binary_folder() {
  Dl_info symbol{};
  void* map = nullptr;
  const bool found =
      dladdr1(reinterpret_cast<void*>(&binary_folder), &symbol, &map, RTLD_DL_LINKMAP) != 0;
  const std::string name = found ? static_cast<link_map*>(map)->l_name : "";
  std::error_code shows_when_a_file_is_missed;
  return "/" / std::filesystem::canonical(name.empty() ? "/proc/self/exe" : name,
                                          shows_when_a_file_is_missed)
                   .parent_path();
}

void* load_symbol(const Path& library, const char* symbol) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const found = handle == nullptr ? nullptr : dlsym(handle, symbol);
  if (found != nullptr) return found;
  const char* reason = dlerror();
  throw std::runtime_error(reason != nullptr ? reason : symbol);
}

std::string library_containing(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 ? found.dli_fname : "";
}

std::string loaded_library_named(std::string_view start_of_name) {
  std::pair<std::string_view, std::string> search{start_of_name, ""};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
        auto& [start, found] = *static_cast<decltype(search)*>(data);
        const std::string_view path = library->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with(start)) found = path;
        return found.empty() ? 0 : 1;
      },
      &search);
  return search.second;
}

void* loaded_symbol(const std::string& library, const char* symbol) {
  void* const handle = library.empty() ? nullptr : dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* const found = dlsym(handle, symbol);
  dlclose(handle);  // whoever loaded the library still holds it
  return found;
}

}  // namespace clino
