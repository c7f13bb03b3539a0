#pragma once

#include "clino/errors.hpp"
#include "clino/options.hpp"

namespace clino {

// Reports progress, and throws Cancelled if the answer is to stop.
inline void report(const Progress& progress, double fraction) {
  if (progress && !progress(fraction)) throw Cancelled();
}

}  // namespace clino
