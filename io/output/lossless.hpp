#pragma once

#include "io/output/format.hpp"

namespace clino {

// Sets Format::lossy and Format::regrids from what the user asked for. Where no loss was asked for,
// adds the creation options that make the driver lossless.
void keep_lossless(Format& format);

}  // namespace clino
