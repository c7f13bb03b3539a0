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
  std::function<double(const ZoneReport&)> value;  // NaN if the zone has no value
};

// Returns the report's columns, apart from the zone's name.
std::vector<Column> columns_of(const Report& report, AreaUnit unit);

// Whether a table with these column names is a report that clino wrote.
bool has_report_columns(const std::vector<std::string>& names);

// Returns the single row of a report that has no zones.
ZoneReport as_one_zone(const Report& report);

// Returns a percentile's column name, such as "p50" or "p2.5".
std::string name_of(const Percentile& percentile);

}  // namespace clino
