#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/console.hpp"

namespace clino::app {

// The arguments from the mode on, if this is `clino gdaldem` or clino by the name of gdaldem.
std::optional<std::vector<std::string>> gdaldem_arguments(int argc, const char* const* argv);

// Throws if the job fails.
void run_gdaldem(const std::vector<std::string>& arguments, const Console& console);

}  // namespace clino::app
