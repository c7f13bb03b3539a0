#pragma once

// Results as tables, whatever their format: a row for each zone, line, segment or polygon.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "clino/report.hpp"
#include "geo/zones/rings.hpp"

namespace clino {

template <class Row>
struct ColumnOf {
  std::string name;
  bool is_count;
  std::function<double(const Row&)> value;  // NaN if the row has no value
};

using Column = ColumnOf<Index>;  // takes the row's number

struct Table {
  struct Name {
    std::string_view text;
    bool is_number = false;
  };

  Index rows = 0;
  std::vector<Column> columns;
  std::string key;  // the heading of the rows' names; empty if they have none
  std::function<Name(Index)> name_of;

  // Set if the rows have shapes of their own: a line, or a polygon's rings, on the DEM's map. It is
  // called for each row in turn.
  std::function<std::vector<Ring>(Index)> shape_of;
};

// The table refers to `rows`, which must outlive it.
template <class Row>
Table table_of(const std::vector<Row>& rows, std::vector<ColumnOf<Row>> columns) {
  Table table{std::ssize(rows)};
  for (auto& [name, is_count, value] : columns)
    table.columns.push_back({std::move(name), is_count,
                             [&rows, of = std::move(value)](Index row) { return of(rows[row]); }});
  return table;
}

// The report says which columns the zones have.
Table table_of_zones(const std::vector<ZoneReport>& zones, const Report& report, AreaUnit unit);

// Returns the end of the name of a class's column, such as "30_35" or "valley".
std::string column_suffix_of(const SlopeClass& one);

// Whether a table with these column names is one that clino wrote.
bool has_report_columns(const std::vector<std::string>& names);

// Returns the single row of a report that has no zones.
ZoneReport as_one_zone(const Report& report);

// Returns a percentile's column name, such as "p50" or "p2.5".
std::string name_of(const Percentile& percentile);

}  // namespace clino
