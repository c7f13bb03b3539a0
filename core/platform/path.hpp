#pragma once

// A Path is a std::filesystem::path that behaves on every system as it does on Linux: it converts
// to and from UTF-8 strings, and its separator is the slash. GDAL's names, URLs and the keys of
// objects need both.

#ifdef _WIN32
#include "core/platform/windows/path.hpp"  // IWYU pragma: export
#else
#include <filesystem>
#endif

namespace clino {

#ifdef _WIN32
using FileHandle = void*;
#else
using Path = std::filesystem::path;
using FileHandle = int;
#endif

}  // namespace clino
