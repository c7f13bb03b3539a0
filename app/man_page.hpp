#pragma once

#include <string>

namespace clino::app {

// clino(1), in roff.
std::string man_page();

}  // namespace clino::app
