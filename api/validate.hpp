#pragma once

#include "clino/options.hpp"

namespace clino {

// Throws UsageError for whatever is wrong with the options before any file is looked at.
void validate(const Options& options);

}  // namespace clino
