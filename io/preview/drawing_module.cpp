#include "io/preview/drawing_module.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "clino/errors.hpp"
#include "core/own_folder.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {

Draw load_drawing_module() {
  namespace fs = std::filesystem;
  // Never by its bare name, which might find anyone's file.
  const fs::path folder = own_folder();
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
