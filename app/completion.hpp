#pragma once

// Scripts that make a shell complete commands, options, their values and files.

#include <string>

namespace clino::app {

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace clino::app
