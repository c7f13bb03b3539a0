#pragma once

#include <string>

#include "clino/report.hpp"

namespace clino {

// A row for each zone, under a row of headings. Each zone has the same classes as `classes`.
std::string csv_report(const std::vector<ZoneReport>& zones,
                       const std::vector<SlopeClass>& classes);

}  // namespace clino
