#pragma once

// What a folder of outputs needs beyond the writing of each.

#include <optional>

#include "io/output/description.hpp"

namespace clino {

// With its dot, for files of that driver.
std::string extension_for(const std::string& driver);

// The metadata of a raster and of its band together. Nothing if it is absent or cut short.
std::optional<Metadata> metadata_in(const std::string& path);

}  // namespace clino
