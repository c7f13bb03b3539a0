#pragma once

#include <string>

#include "clino/report.hpp"

namespace clino::app {

// Formats the report's distribution, classes and zones as tables for a terminal. At most
// `most_rows` zones are listed, followed by a count of the rest.
std::string tables(const Report& report, const Options& options, std::size_t most_rows);

}  // namespace clino::app
