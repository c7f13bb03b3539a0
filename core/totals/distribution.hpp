#pragma once

#include <span>

#include "clino/report.hpp"
#include "core/totals/words.hpp"

namespace clino {

// Derives the percentiles and the coarser histograms from a job's fine histogram. `all` must be the
// statistics of the same cells.
Distribution distribution_of(std::span<const Word> histogram, const TallyRules& rules,
                             const Statistics& all);

}  // namespace clino
