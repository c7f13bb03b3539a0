#pragma once

#include <chrono>

#include "clino/errors.hpp"
#include "clino/options.hpp"

namespace clino {

inline constexpr std::chrono::milliseconds progress_interval{40};

// Reports progress, and throws Cancelled if the answer is to stop.
inline void report(const Progress& progress, double fraction) {
  if (progress && !progress(fraction)) throw Cancelled();
}

// For a step whose own progress is no measure of the job's, which by then is all but done.
inline Progress at_its_end(const Progress& progress) {
  return [&progress](double /*of_step*/) { return !progress || progress(1); };
}

}  // namespace clino
