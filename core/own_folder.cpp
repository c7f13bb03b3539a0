#include "core/own_folder.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string>

namespace clino {

std::filesystem::path own_folder() {
  Dl_info symbol{};
  void* map = nullptr;
  const bool found =
      dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, &map, RTLD_DL_LINKMAP) != 0;
  const std::string name = found ? static_cast<link_map*>(map)->l_name : "";
  std::error_code shows_when_a_file_is_missed;
  return "/" / std::filesystem::canonical(name.empty() ? "/proc/self/exe" : name,
                                          shows_when_a_file_is_missed)
                   .parent_path();
}

}  // namespace clino
