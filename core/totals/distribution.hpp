#pragma once

#include <span>

#include "clino/report.hpp"
#include "core/totals/words.hpp"

namespace clino {

// The percentiles and the coarser histograms that a job's fine one gives. `all` is of the same
// cells.
Distribution distribution_of(std::span<const Word> histogram, const TallyRules& rules,
                             const Statistics& all);

}  // namespace clino
