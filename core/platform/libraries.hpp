#pragma once

// Locates clino's own shared library, and looks up symbols in other libraries.

#include <string>
#include <string_view>

#include "core/platform/path.hpp"

namespace clino {

// Returns the folder of the library, Python module or program that this code is part of. The path
// is always absolute, because a relative path would lead to whatever lies in the current folder.
Path binary_folder();

// Loads a library for the life of the process, and returns one of its symbols. Throws
// std::runtime_error with the loader's message if either is missing.
void* load_symbol(const Path& library, const char* symbol);

// These two return the path of a library that is loaded already, or an empty string.
std::string library_containing(const void* address);
std::string loaded_library_named(std::string_view start_of_name);

// Looks up a symbol in an already loaded library, and on Linux in its dependencies. Returns null if
// the library is not loaded or the symbol is not found.
void* loaded_symbol(const std::string& library, const char* symbol);

}  // namespace clino
