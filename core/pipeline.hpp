#pragma once

#include "core/job.hpp"

namespace clino {

// Takes every window from the source through the backend to the sink, on the plan's threads, while
// the calling thread reports progress. The first error stops them all, and is thrown from here.
void run_pipeline(const Job& job, const Progress& progress = {});

}  // namespace clino
