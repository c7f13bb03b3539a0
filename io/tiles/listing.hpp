#pragma once

#include <string>
#include <vector>

#include "clino/input.hpp"
#include "clino/options.hpp"

namespace clino {

// Whether it is several files, a folder of them or a list, and not one raster.
bool is_tile_set(const Input& input);

// In the order given; a folder's, by name.
std::vector<std::string> tile_paths(const Input& input, const InputOptions& options);

}  // namespace clino
