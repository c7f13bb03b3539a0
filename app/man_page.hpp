#pragma once

#include <string>

namespace clino::app {

// Returns the man page clino(1) as roff source.
std::string man_page();

}  // namespace clino::app
