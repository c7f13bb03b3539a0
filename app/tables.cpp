#include "app/tables.hpp"
#include "app/messages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include "clino/names.hpp"

namespace clino::app {
namespace {

using Row = std::vector<std::string>;

// Formats a number, or "-" for NaN. By default it uses as few decimals as the value needs.
std::string number(double value, int decimals = -1) {
  if (std::isnan(value)) return "-";
  return decimals >= 0 ? fmt::format("{:.{}f}", value, decimals) : fmt::format("{:g}", value);
}

std::string percent(double value) {
  return std::isnan(value) ? "-" : number(value, 1) + "%";
}

std::string range(double from, double to) {
  if (std::isinf(from)) return "under " + number(to);
  return number(from) + (std::isinf(to) ? " and over" : " to " + number(to));
}

std::string label_of(const SlopeClass& one) {
  return one.name.empty() ? range(one.from, one.to) : one.name;
}

std::size_t letters(const std::string& utf8) {
  return std::count_if(utf8.begin(), utf8.end(), [](unsigned char c) { return c >> 6U != 2; });
}

// Lays out a table. The first column and any without a heading are left-aligned, and the others are
// right-aligned.
std::string laid_out(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], letters(row[k]));
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) {
      const std::string gap(widths[k] - letters(row[k]), ' ');
      text.append(k == 0 ? "" : "  ")
          .append(k == 0 || rows[0][k].empty() ? row[k] + gap : gap + row[k]);
    }
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

class Tables {
 public:
  Tables(const Report& report, const Options& options)
      : report_(report),
        unit_(options.questions.area_unit),
        length_unit_(options.grade.length_unit),
        decimals_(report.unit == "radians" ? 4 : 2) {}

  [[nodiscard]] std::string overall() const {
    std::vector<Row> rows{
        headings(report_.measures.empty() ? report_.unit : "", report_.percentiles),
        row_of(report_.product, report_.statistics, report_.percentiles)};
    for (const Measure& one : report_.measures)
      rows.push_back(row_of(one.name + ", " + one.unit, one.statistics, one.percentiles));
    if (rows.size() > 2) rows[1][0] += ", " + report_.unit;
    return laid_out(rows);
  }

  [[nodiscard]] std::string percentiles() const {
    const Distribution& distribution = *report_.distribution;
    Row percents{"percentile"};
    Row values{"value, to within " + number(distribution.resolution / 2, decimals_ + 1)};
    for (const auto& [percent, value] : distribution.percentiles) {
      percents.push_back(std::to_string(percent));
      values.push_back(number(value, decimals_));
    }
    return laid_out({percents, values});
  }

  [[nodiscard]] std::string histogram() const {
    const std::vector<Bar>& bars = report_.distribution->bars;
    const double tallest = std::ranges::max(bars, {}, &Bar::share).share;
    std::vector<Row> rows{{report_.unit, "cells", "of the area", ""}};
    for (const Bar& bar : bars) {
      rows.push_back({range(bar.from, bar.to), std::to_string(bar.cells), percent(100 * bar.share),
                      std::string(tallest > 0 ? std::lround(40 * bar.share / tallest) : 0, '#')});
    }
    return laid_out(rows);
  }

  [[nodiscard]] std::string classes() const {
    std::vector<Row> rows{{report_.unit == "1" ? "class" : "class, " + report_.unit, "cells",
                           area_heading(), "of the area"}};
    for (const SlopeClass& one : report_.classes) {
      rows.push_back(
          {label_of(one), std::to_string(one.cells), area_of(one.area_m2), percent(one.percent)});
    }
    return laid_out(rows);
  }

  [[nodiscard]] std::string zones(std::size_t most) const {
    const bool any_lines = std::ranges::any_of(
        report_.zones, [](const ZoneReport& zone) { return zone.length_m.has_value(); });
    std::vector<Row> rows{headings("zone", report_.percentiles)};
    rows[0].insert(rows[0].end(), {area_heading(), "counted"});
    if (any_lines) rows[0].emplace_back("length, m");
    for (const SlopeClass& one : report_.classes) rows[0].push_back(label_of(one));
    for (const Measure& one : report_.measures) rows[0].push_back("mean " + one.name);
    for (const ZoneReport& zone : report_.zones) {
      if (rows.size() > most) break;
      Row& row = rows.emplace_back(row_of(printable(zone.zone), zone.statistics, zone.percentiles));
      row.insert(row.end(),
                 {zone.length_m ? "-" : area_of(zone.area_m2), percent(100 * zone.share)});
      if (any_lines) row.push_back(number(zone.length_m.value_or(NAN), 1));
      for (const SlopeClass& one : zone.classes) row.push_back(percent(one.percent));
      for (const Measure& one : zone.measures)
        row.push_back(number(one.statistics.mean, decimals_));
    }
    std::string text =
        fmt::format("{}{}, by zone\n{}", report_.product,
                    report_.unit == "1" ? "" : " in " + report_.unit, laid_out(rows));
    if (report_.zones.size() > most)
      text += fmt::format("and {} more zones\n", report_.zones.size() - most);
    text += "\n\"counted\" is the part of the whole zone that has values.\n";
    if (!report_.classes.empty())
      text +=
          "Each class is a percentage of what was counted in the zone: of its area, length or "
          "points.\n";
    return text;
  }

  [[nodiscard]] std::string polygons() const {
    const PolygonCounts& counts = *report_.polygons;
    std::vector<Row> rows{{"polygons", "number", area_heading()},
                          {"written", std::to_string(counts.written), area_of(counts.area_m2)}};
    if (counts.dropped > 0)
      rows.push_back(
          {"under --min-area", std::to_string(counts.dropped), area_of(counts.dropped_area_m2)});
    return laid_out(rows);
  }

  [[nodiscard]] std::string lines(std::size_t most) const {
    const auto length = [&](double metres) {
      return number(metres / metres_in(length_unit_), metres_in(length_unit_) > 1 ? 3 : 1);
    };
    const ReportLengthUnit of_heights = for_heights(length_unit_);
    std::vector<Row> rows{
        {"line", "length", "no grade", fmt::format("climb, {}", name_of(of_heights)),
         fmt::format("descent, {}", name_of(of_heights)), "mean", "max", "sustained", "max cross"}};
    for (const SlopeClass& one : report_.lines.front().classes) rows[0].push_back(label_of(one));
    for (const LineReport& line : report_.lines) {
      if (rows.size() > most) break;
      Row& row = rows.emplace_back(Row{printable(line.line), length(line.length_m),
                                       length(line.void_m + line.off_dem_m),
                                       number(line.climb_m / metres_in(of_heights), 1),
                                       number(line.descent_m / metres_in(of_heights), 1)});
      for (const double value :
           {line.mean_grade, line.max_grade, line.max_sustained_grade, line.max_cross_slope})
        row.push_back(number(value, decimals_));
      for (const SlopeClass& one : line.classes) row.push_back(length(one.length_m.value_or(0)));
    }
    const double metres = metres_in(length_unit_);
    std::string text = fmt::format(
        "grades in {0}, lengths in {1}; segments of about {2:.4g} {1}, sustained over {3:.4g} "
        "{1}\n{4}",
        report_.unit, name_of(length_unit_), report_.step_m / metres, report_.sustained_m / metres,
        laid_out(rows));
    if (report_.lines.size() > most)
      text += fmt::format("and {} more lines\n", report_.lines.size() - most);
    return text;
  }

 private:
  static Row headings(const std::string& first, const std::vector<Percentile>& percentiles) {
    Row row{first, "cells", "min", "max", "mean", "stddev"};
    for (const Percentile& one : percentiles) row.push_back("p" + number(one.percent));
    return row;
  }

  [[nodiscard]] Row row_of(const std::string& name, const Statistics& found,
                           const std::vector<Percentile>& percentiles) const {
    Row row{name, std::to_string(found.count)};
    for (const double value : {found.min, found.max, found.mean, found.stddev}) {
      row.push_back(number(value, decimals_));
    }
    for (const Percentile& one : percentiles) row.push_back(number(one.value, decimals_));
    return row;
  }

  [[nodiscard]] std::string area_heading() const {
    std::string unit(name_of(unit_));
    if (unit.ends_with('2')) unit.replace(unit.size() - 1, 1, "²");
    return "area, " + unit;
  }

  [[nodiscard]] std::string area_of(double square_metres) const {
    const double area = square_metres / square_metres_in(unit_);
    const int decimals = square_metres_in(unit_) > 1 ? 3 : 0;
    // An area too small for the fixed decimals is shown to two significant digits.
    return area > 0 && area < std::pow(10, 1 - decimals) ? fmt::format("{:.2g}", area)
                                                         : number(area, decimals);
  }

  const Report& report_;
  AreaUnit unit_;
  ReportLengthUnit length_unit_;
  int decimals_;
};

}  // namespace

std::string tables(const Report& report, const Options& options, std::size_t most_rows) {
  const Tables all(report, options);
  if (!report.lines.empty()) return all.lines(most_rows);
  const std::string polygons = report.polygons ? "\n" + all.polygons() : "";
  // The whole DEM's figures could be mistaken for the zones', so with zones only the JSON has them.
  if (!report.zones.empty()) return all.zones(most_rows) + polygons;
  std::string text;
  const auto add = [&](const std::string& table) {
    text.append(text.empty() ? "" : "\n").append(table);
  };
  if (report.distribution || !report.measures.empty() || !report.percentiles.empty())
    add(all.overall());
  if (report.distribution && report.statistics.count > 0) {
    add(all.percentiles());
    add(all.histogram());
  }
  if (!report.classes.empty()) add(all.classes());
  return text + polygons;
}

}  // namespace clino::app
