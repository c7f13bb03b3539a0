#include "io/output/table.hpp"

#include <cmath>

#include <algorithm>
#include "clino/names.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

template <class Pick>
void add_statistics(std::vector<ColumnOf<ZoneReport>>& columns, const std::string& prefix,
                    Pick pick) {
  columns.push_back({prefix + "count", true, [=](const ZoneReport& zone) {
                       return static_cast<double>(pick(zone).statistics.count);
                     }});
  for (const auto& [name, member] : {std::pair{"min", &Statistics::min},
                                     {"max", &Statistics::max},
                                     {"mean", &Statistics::mean},
                                     {"stddev", &Statistics::stddev}})
    columns.push_back({prefix + name, false, [pick, member = member](const ZoneReport& zone) {
                         return pick(zone).statistics.*member;
                       }});
}

template <class Pick>
void add_percentiles(std::vector<ColumnOf<ZoneReport>>& columns, const std::string& prefix,
                     const Report& report, Pick pick) {
  for (std::size_t k = 0; k < report.percentiles.size(); ++k) {
    columns.push_back({prefix + name_of(report.percentiles[k]), false,
                       [=](const ZoneReport& zone) { return pick(zone).percentiles[k].value; }});
  }
}

}  // namespace

std::string column_suffix_of(const SlopeClass& one) {
  if (!one.name.empty()) return one.name;
  return fmt::format("{}_{}", std::isinf(one.from) ? "down" : readable(one.from),
                     std::isinf(one.to) ? "up" : readable(one.to));
}

// Add new columns at the end, since other programs may read columns by position.
static std::vector<ColumnOf<ZoneReport>> columns_of(const Report& report, AreaUnit unit) {
  const std::string area = fmt::format("area_{}", name_of(unit));
  const double square_metres = square_metres_in(unit);
  const std::identity itself;
  std::vector<ColumnOf<ZoneReport>> columns;
  add_statistics(columns, "", itself);
  columns.push_back(
      {area, false, [=](const ZoneReport& zone) { return zone.area_m2 / square_metres; }});
  for (std::size_t k = 0; k < report.classes.size(); ++k) {
    const std::string range = column_suffix_of(report.classes[k]);
    columns.push_back({"cells_" + range, true, [=](const ZoneReport& zone) {
                         return static_cast<double>(zone.classes[k].cells);
                       }});
    columns.push_back({fmt::format("{}_{}", area, range), false, [=](const ZoneReport& zone) {
                         return zone.classes[k].area_m2 / square_metres;
                       }});
  }
  if (!report.zones.empty()) columns.push_back({"share", false, &ZoneReport::share});
  if (std::ranges::any_of(report.zones,
                          [](const ZoneReport& zone) { return zone.length_m.has_value(); })) {
    columns.push_back(
        {"length_m", false, [](const ZoneReport& zone) { return zone.length_m.value_or(NAN); }});
    for (std::size_t k = 0; k < report.classes.size(); ++k) {
      columns.push_back(
          {"length_m_" + column_suffix_of(report.classes[k]), false,
           [=](const ZoneReport& zone) { return zone.classes[k].length_m.value_or(NAN); }});
    }
  }
  add_percentiles(columns, "", report, itself);
  for (std::size_t k = 0; k < report.measures.size(); ++k) {
    const auto measure = [k](const ZoneReport& zone) -> const Measure& { return zone.measures[k]; };
    add_statistics(columns, report.measures[k].name + "_", measure);
    add_percentiles(columns, report.measures[k].name + "_", report, measure);
  }
  for (std::size_t k = 0; k < report.classes.size(); ++k) {
    columns.push_back({"percent_" + column_suffix_of(report.classes[k]), false,
                       [=](const ZoneReport& zone) { return zone.classes[k].percent; }});
  }
  return columns;
}

Table table_of_zones(const std::vector<ZoneReport>& zones, const Report& report, AreaUnit unit) {
  Table table = table_of(zones, columns_of(report, unit));
  table.key = "zone";
  table.name_of = [&zones](Index row) {
    return Table::Name{zones[row].zone, zones[row].is_number};
  };
  return table;
}

// Matches by prefix and at any position, since a column's name may have a number appended, and the
// features' own fields may come first.
bool has_report_columns(const std::vector<std::string>& names) {
  const auto has = [&](std::initializer_list<const char*> starts) {
    return !std::ranges::search(names, starts, [](const std::string& name, const char* start) {
              return name.starts_with(start);
            }).empty();
  };
  return has({"zone", "count", "min", "max", "mean", "stddev", "area_"}) ||
         has({"line", "length_", "climb_", "descent_", "mean_grade"}) ||
         has({"line", "station_", "length_", "elevation", "grade"}) ||
         has({"class", "from", "to", "area_"});
}

ZoneReport as_one_zone(const Report& report) {
  return {.zone = "all",
          .statistics = report.statistics,
          .area_m2 = report.area_m2.value_or(NAN),
          .classes = report.classes,
          .percentiles = report.percentiles,
          .measures = report.measures};
}

std::string name_of(const Percentile& percentile) {
  return fmt::format("p{}", percentile.percent);
}

}  // namespace clino
