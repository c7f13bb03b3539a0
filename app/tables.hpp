#pragma once

#include <string>

#include "clino/report.hpp"

namespace clino::app {

// What a report has of the distribution, classes and zones, for a terminal. Zones past the first
// `most_zones` are only counted.
std::string tables(const Report& report, AreaUnit unit, std::size_t most_zones);

}  // namespace clino::app
