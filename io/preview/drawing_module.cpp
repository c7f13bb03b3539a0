#include "io/preview/drawing_module.hpp"

#include <filesystem>

#include "clino/errors.hpp"
#include "core/platform/libraries.hpp"
#include "core/platform/path.hpp"
#include "core/text.hpp"

namespace clino {

DrawingModule load_drawing_module() {
  namespace fs = std::filesystem;
  // The module is loaded by its full path, since a search by name might find an untrusted file.
  const Path folder = binary_folder();
  std::error_code absent;
  Path module = folder / CLINO_DRAWING_MODULE;
  if (!fs::exists(module, absent)) {
    const Path for_program = folder.parent_path() / "lib" / CLINO_DRAWING_MODULE;
    if (fs::exists(for_program, absent)) module = for_program;
  }
  try {
    return {reinterpret_cast<decltype(&clino_draw)>(load_symbol(module, "clino_draw")),
            reinterpret_cast<decltype(&clino_draw_profiles)>(
                load_symbol(module, "clino_draw_profiles"))};
  } catch (const std::runtime_error& error) {
    throw OutputError(
        fmt::format("Cannot load the part of clino that draws previews ({}).", error.what()));
  }
}

}  // namespace clino
