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

std::string csv_report(const std::vector<ZoneReport>& zones,
                       const std::vector<SlopeClass>& classes) {
  std::string csv = "zone,count,min,max,mean,stddev,area_m2";
  for (const SlopeClass& one : classes) {
    const std::string range =
        fmt::format("{}_{}", readable(one.from), std::isinf(one.to) ? "up" : readable(one.to));
    csv += fmt::format(",cells_{},area_m2_{}", range, range);
  }
  csv += "\r\n";
  const auto count = [&](Index value) { csv.append(",").append(std::to_string(value)); };
  const auto number = [&](double value) {
    csv.append(",").append(std::isnan(value) ? "" : shortest(value));
  };
  for (const ZoneReport& zone : zones) {
    const Statistics& found = zone.statistics;
    csv += as_text(zone);
    count(found.count);
    for (const double value : {found.min, found.max, found.mean, found.stddev, zone.area_m2}) {
      number(value);
    }
    for (const SlopeClass& one : zone.classes) {
      count(one.cells);
      number(one.area_m2);
    }
    csv += "\r\n";
  }
  return csv;
}

}  // namespace clino
