#pragma once

// A report as a table with a row for each zone, whatever its format.

#include <functional>
#include <string>
#include <vector>

#include "clino/report.hpp"

namespace clino {

struct Column {
  std::string name;
  bool is_count;
  std::function<double(const ZoneReport&)> value;  // NaN for none
};

// All but the zone's name.
std::vector<Column> columns_of(const Report& report, AreaUnit unit);

// Whether a table with these columns is a report.
bool has_report_columns(const std::vector<std::string>& names);

// The one row of a report that has no zones.
ZoneReport as_one_zone(const Report& report);

// "p50", "p2.5"
std::string name_of(const Percentile& percentile);

}  // namespace clino
