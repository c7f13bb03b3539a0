#include "io/output/csv_report.hpp"

#include <cmath>

#include "core/text.hpp"

namespace clino {
namespace {

// A spreadsheet runs a cell that starts like a formula, quoted or not, unless an apostrophe leads.
std::string as_text(const ZoneReport& zone) {
  const std::string_view name = zone.zone;
  const std::size_t first = name.find_first_not_of(' ');
  const bool like_formula = !zone.is_number && first != std::string_view::npos &&
                            contains("=+-@\t\r\n", name.substr(first, 1));
  std::string text = like_formula ? "\"'" : "\"";
  for (const char c : name) text.append(c == '"' ? 2 : 1, c);
  return text += '"';
}

}  // namespace

std::string csv_report(const std::vector<ZoneReport>& zones, const std::vector<Column>& columns) {
  std::string csv = "zone";
  for (const Column& column : columns) csv.append(",").append(column.name);
  csv += "\r\n";
  for (const ZoneReport& zone : zones) {
    csv += as_text(zone);
    for (const Column& column : columns) {
      const double value = column.value(zone);
      csv.append(",").append(std::isnan(value) ? ""
                             : column.is_count ? std::to_string(static_cast<Index>(value))
                                               : shortest(value));
    }
    csv += "\r\n";
  }
  return csv;
}

}  // namespace clino
