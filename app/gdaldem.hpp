#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/console.hpp"

namespace clino::app {

// Returns the arguments from the mode onwards if the program was run as `clino gdaldem` or under
// the name gdaldem. Otherwise returns nullopt.
std::optional<std::vector<std::string>> gdaldem_arguments(int argc, const char* const* argv);

// Runs `clino gdaldem` with those arguments. Throws if they are wrong or the job fails.
void run_gdaldem(const std::vector<std::string>& arguments, const Console& console);

}  // namespace clino::app
