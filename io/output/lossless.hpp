#pragma once

#include "io/output/format.hpp"

namespace clino {

// Notes any loss that the user asked for, and otherwise sets the driver's options that avoid one.
void keep_lossless(Format& format);

// Whether version 0.1 left that driver to lose something that this keeps.
bool was_lossy_by_default(const Format& format);

}  // namespace clino
