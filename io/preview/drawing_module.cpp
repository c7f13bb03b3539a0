#include "io/preview/drawing_module.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

// Of the library, Python module or program that this code is part of.
fs::path own_folder() {
  Dl_info symbol{};
  void* map = nullptr;
  const bool found =
      dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, &map, RTLD_DL_LINKMAP) != 0;
  const std::string name = found ? static_cast<link_map*>(map)->l_name : "";
  std::error_code shows_in_dlopen;
  return fs::canonical(name.empty() ? "/proc/self/exe" : name, shows_in_dlopen).parent_path();
}

}  // namespace

Draw load_drawing_module() {
  // Never by its bare name or from the current folder, where anyone's file might lie.
  const fs::path folder = "/" / own_folder();
  std::error_code absent;
  fs::path module = folder / CLINO_DRAWING_MODULE;
  if (!fs::exists(module, absent)) {
    const fs::path for_program = folder.parent_path() / "lib" / CLINO_DRAWING_MODULE;
    if (fs::exists(for_program, absent)) module = for_program;
  }
  void* const handle = dlopen(module.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const draw = handle == nullptr ? nullptr : dlsym(handle, "clino_draw");
  if (draw == nullptr) {
    throw OutputError(
        fmt::format("Cannot load the part of clino that draws previews ({}).", text_of(dlerror())));
  }
  return reinterpret_cast<Draw>(draw);
}

}  // namespace clino
