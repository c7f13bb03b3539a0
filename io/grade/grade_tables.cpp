#include "io/grade/grade_tables.hpp"

#include "clino/names.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

template <class Row>
ColumnOf<Row> length_column(std::string_view name, double Row::* metres, ReportLengthUnit unit) {
  return {fmt::format("{}_{}", name, name_of(unit)), false,
          [=](const Row& row) { return row.*metres / metres_in(unit); }};
}

}  // namespace

Table table_of_lines(const std::vector<LineReport>& lines, ReportLengthUnit unit) {
  std::vector<ColumnOf<LineReport>> columns{
      length_column("length", &LineReport::length_m, unit),
      length_column("climb", &LineReport::climb_m, for_heights(unit)),
      length_column("descent", &LineReport::descent_m, for_heights(unit)),
      {"mean_grade", false, &LineReport::mean_grade},
      {"max_grade", false, &LineReport::max_grade},
      {"max_sustained_grade", false, &LineReport::max_sustained_grade},
      {"max_cross_slope", false, &LineReport::max_cross_slope},
      length_column("void", &LineReport::void_m, unit),
      length_column("off_dem", &LineReport::off_dem_m, unit)};
  for (std::size_t k = 0; !lines.empty() && k < lines.front().classes.size(); ++k) {
    columns.push_back(
        {fmt::format("length_{}_{}", name_of(unit), column_suffix_of(lines.front().classes[k])),
         false, [=](const LineReport& line) {
           return line.classes[k].length_m.value_or(NAN) / metres_in(unit);
         }});
  }
  Table table = table_of(lines, std::move(columns));
  table.columns.push_back(
      {"line_no", true, [](Index row) { return static_cast<double>(row + 1); }});
  table.key = "line";
  table.name_of = [&lines](Index row) {
    return Table::Name{lines[row].line, lines[row].is_number};
  };
  return table;
}

Table table_of_segments(const std::vector<LineReport>& lines,
                        const std::vector<MeasuredSegment>& measured, const GeoTransform& transform,
                        ReportLengthUnit unit) {
  const auto first_rows = std::make_shared<std::vector<Index>>(1);
  for (const LineReport& line : lines)
    first_rows->push_back(first_rows->back() + std::ssize(line.segments));
  const auto line_of = [first_rows](Index row) {
    return std::ranges::upper_bound(*first_rows, row) - first_rows->begin() - 1;
  };
  Table table{.rows = first_rows->back(), .key = "line"};
  for (const ColumnOf<Segment>& column : {length_column("station", &Segment::station_m, unit),
                                          length_column("length", &Segment::length_m, unit),
                                          {"elevation", false, &Segment::elevation},
                                          {"grade", false, &Segment::grade},
                                          {"cross_slope", false, &Segment::cross_slope},
                                          {"part", true, &Segment::part}}) {
    table.columns.push_back({column.name, column.is_count, [=, &lines](Index row) {
                               const Index line = line_of(row);
                               return column.value(lines[line].segments[row - (*first_rows)[line]]);
                             }});
  }
  // Lines may share a name, so each segment also has its line's place in the file.
  table.columns.push_back(
      {"line_no", true, [=](Index row) { return static_cast<double>(line_of(row) + 1); }});
  table.name_of = [=, &lines](Index row) {
    const LineReport& line = lines[line_of(row)];
    return Table::Name{line.line, line.is_number};
  };
  table.shape_of = [&measured, transform](Index row) {
    std::vector<Ring> shape(1);
    measured[row].route->cut(measured[row].from, measured[row].to, shape[0]);
    // Only the first unbroken part is kept, because the next may be across a cut in the map.
    const auto has_a_place = [](MapPoint point) { return std::isfinite(point.x + point.y); };
    Ring& path = shape[0];
    path.erase(path.begin(), std::ranges::find_if(path, has_a_place));
    path.erase(std::ranges::find_if_not(path, has_a_place), path.end());
    for (MapPoint& point : shape[0]) point = map_point(transform, point.x, point.y);
    return shape;
  };
  return table;
}

}  // namespace clino
