#include "io/text/point_table.hpp"

#include <array>
#include <cmath>

#include "core/text.hpp"
#include "geo/length_unit.hpp"
#include "io/text/column_names.hpp"
#include "io/text/numbers.hpp"
#include "io/text/point_lattice.hpp"

namespace clino {
namespace {

using Fields = std::vector<std::string_view>;

struct Table {
  char delimiter = ' ';
  std::size_t width = 0;
  std::array<std::size_t, 3> columns{0, 1, 2};  // by ColumnRole
  std::string height_unit;
  bool degrees = false;
};

bool names_axes(const Fields& fields) {
  const auto has = [&](ColumnRole role) {
    return std::any_of(fields.begin(), fields.end(),
                       [&](auto field) { return read_column_name(field).role == role; });
  };
  return fields.size() >= 3 && has(x_column) && has(y_column);
}

// Decides which columns hold x, y and z. A column with a recognised name takes that role. If as
// many unrecognised columns remain as unfilled roles, they fill those roles in order.
void assign_columns(const Lines& header, const Fields& fields, Table& table) {
  std::array<std::vector<std::size_t>, other_column + 1> by_role;
  for (std::size_t k = 0; k < fields.size(); ++k)
    by_role[read_column_name(fields[k]).role].push_back(k);
  std::vector<std::size_t> spare = by_role[other_column];
  const auto unnamed = std::count_if(by_role.begin(), by_role.begin() + 3,
                                     [](auto& found) { return found.empty(); });
  for (const ColumnRole role : {x_column, y_column, z_column}) {
    const bool by_order = by_role[role].empty() && std::ssize(by_role[other_column]) == unnamed;
    if (by_role[role].size() != 1 && !by_order) {
      header.fail(
          "it is not clear which columns hold the coordinates and heights; name one each x, y and "
          "z");
    }
    table.columns[role] = by_order ? spare.front() : by_role[role].front();
    if (by_order) spare.erase(spare.begin());
  }
  // Text in brackets is always taken as the unit, as in "elev (ft)". A suffix counts only if it is
  // a known unit, since it may be any word: "z_ft", "z_mean".
  const std::string_view name = fields[table.columns[z_column]];
  const std::size_t bracket = name.find_first_of("([");
  const std::string suffix = read_column_name(name).suffix;
  table.height_unit = bracket != std::string_view::npos
                          ? name.substr(bracket + 1, name.find_last_of(")]") - bracket - 1)
                      : parse_length_unit(suffix) ? std::string_view(suffix)
                                                  : "";
  table.degrees = read_column_name(fields[table.columns[x_column]]).degrees &&
                  read_column_name(fields[table.columns[y_column]]).degrees;
}

// Counts the numeric fields. "-" and "NA" do not count, because a row of units may hold them.
Index count_numbers(const Fields& fields) {
  return std::count_if(fields.begin(), fields.end(), [](std::string_view field) {
    return looks_numeric(field) && field.find_first_of("0123456789") != std::string_view::npos;
  });
}

// Scores how much the line looks like a point when split by this delimiter; 0 means not at all.
// Junk in the first point must not make that line pass for a title, so two numbers are enough if
// the next line has the same shape.
double likeness_to_point(const Lines& lines, char delimiter) {
  Fields fields;
  split(lines.text(), delimiter, fields, 3);
  const auto numbers = static_cast<double>(count_numbers(fields));
  const auto width = static_cast<double>(fields.size());
  if (numbers < 2) return 0;
  // In "1, 2, 3" the commas are separators, although "1," parses as a number with a decimal comma.
  if (delimiter != ',' && fields.front().ends_with(',')) return 0;
  if (std::all_of(fields.begin(), fields.end(), looks_numeric)) return width >= 3 ? 2 : 0.1;
  Lines ahead = lines;
  Fields next;
  if (ahead.next_data()) split(ahead.text(), delimiter, next, 3);
  return next.size() == fields.size() && count_numbers(next) >= 2 ? numbers / width : 0;
}

// Leaves `lines` just before the first point.
Table find_table(Lines& lines) {
  std::vector<Lines> above;
  Fields fields;
  for (Lines ahead = lines; above.size() < max_title_lines && ahead.next(); lines = ahead) {
    Table table;
    double best = 0;
    for (const char delimiter : delimiters) {
      const double likeness = ahead.is_comment() ? 0 : likeness_to_point(ahead, delimiter);
      if (likeness > best) std::tie(table.delimiter, best) = std::pair{delimiter, likeness};
    }
    if (best == 0) {
      above.push_back(ahead);
      continue;
    }
    split(ahead.text(), table.delimiter, fields, 3);
    table.width = std::max<std::size_t>(fields.size(), 3);

    // The header is the nearest earlier line that names the axes (a row of units may follow it).
    // Failing that, it is the line just above, if that has a field for each column.
    for (const bool by_name : {true, false}) {
      for (auto line = above.rbegin(); line != above.rend(); ++line) {
        std::string_view text = line->text();
        text.remove_prefix(std::min(text.find_first_not_of("#/ "), text.size()));
        split(text, table.delimiter, fields);
        if (by_name ? names_axes(fields) : fields.size() == table.width && line == above.rbegin()) {
          table.width = fields.size();
          assign_columns(*line, fields, table);
          return table;
        }
      }
    }
    if (table.width > 3)
      ahead.fail("there are more than three columns and no header; add one that names x, y and z");
    return table;
  }
  lines.fail_file("is neither an ASCII grid nor a table of x, y and z");
}

}  // namespace

TextGrid parse_point_table(Lines lines, const CellStore& store) {
  const Table table = find_table(lines);
  const char mark = find_decimal_mark(lines, table.delimiter);
  std::vector<Point> points;
  Fields fields;
  while (lines.next_data()) {
    split(lines.text(), table.delimiter, fields, table.width);
    if (fields.size() != table.width) {
      lines.fail(fmt::format("a point needs {} values, not {}", table.width, fields.size()));
    }
    const auto value = [&](ColumnRole role) {
      return require_number(lines, fields[table.columns[role]], mark);
    };
    const Point point{value(x_column), value(y_column), value(z_column), lines.number()};
    if (std::isnan(point.x) || std::isnan(point.y)) lines.fail("the point lacks a coordinate");
    points.push_back(point);
  }
  TextGrid grid = grid_of_points(points, lines, store);
  grid.height_unit = table.height_unit;
  grid.axes_in_degrees = table.degrees;
  return grid;
}

}  // namespace clino
