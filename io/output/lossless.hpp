#pragma once

#include "io/output/format.hpp"

namespace clino {

// Notes any loss that the user asked for, and otherwise sets the driver's options that avoid one.
void keep_lossless(Format& format);

}  // namespace clino
