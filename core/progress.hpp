#pragma once

#include <chrono>

#include "clino/errors.hpp"
#include "clino/options.hpp"

namespace clino {

inline constexpr std::chrono::milliseconds progress_interval{40};

// Reports progress, and throws Cancelled if the callback returns false.
inline void report(const Progress& progress, double fraction) {
  if (progress && !progress(fraction)) throw Cancelled();
}

// Returns a callback for a job's opening steps. It always reports the job as not begun, but still
// passes on a request to cancel.
inline Progress as_opening_step(const Progress& progress) {
  return [&progress](double /*of_step*/) { return !progress || progress(0); };
}

// Returns a callback for a job's finishing steps, whose progress says nothing about the job's. It
// always reports the job as complete, but still passes on a request to cancel.
inline Progress as_finishing_step(const Progress& progress) {
  return [&progress](double /*of_step*/) { return !progress || progress(1); };
}

}  // namespace clino
