#pragma once

#include <filesystem>

namespace clino {

// Of the library, Python module or program that this code is part of. It is never a relative path,
// which would lead to whatever lies in the current folder.
std::filesystem::path own_folder();

}  // namespace clino
