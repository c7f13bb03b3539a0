#pragma once

#include <string>

#include "io/output/table.hpp"

namespace clino {

// A row for each zone, under a row of headings.
std::string csv_report(const std::vector<ZoneReport>& zones, const std::vector<Column>& columns);

}  // namespace clino
