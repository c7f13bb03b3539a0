#pragma once

#include <fmt/format.h>

#include <string_view>

#include "clino/errors.hpp"

namespace clino {

// Throws Error unless `holds`, to check what one stage promises another. The check stays on in
// every build: it runs once a window, not once a cell, and a broken promise should end the job with
// its old outputs intact.
inline void assert_that(bool holds, std::string_view promise) {
  if (!holds) throw Error(fmt::format("This is a fault in clino: it should be that {}.", promise));
}

}  // namespace clino
