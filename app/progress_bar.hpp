#pragma once

#include "clino/report.hpp"

namespace clino::app {

// Runs a job that a signal can cancel. If `wanted` and stderr is a terminal, a bar shows there; a
// quick job never shows it, and it is wiped at the end.
Report with_progress_bar(bool wanted, const std::function<Report(const Progress&)>& job);

}  // namespace clino::app
