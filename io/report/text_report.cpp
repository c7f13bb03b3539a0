#include "io/report/text_report.hpp"

#include <cmath>

#include "core/progress.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

// Returns a row's name as a quoted CSV field. A spreadsheet evaluates a cell that starts like a
// formula even if it is quoted (CSV injection), so such a name gets a leading apostrophe.
std::string as_text(const Table::Name& of_row) {
  const auto [name, is_number] = of_row;
  const std::size_t first = name.find_first_not_of(' ');
  const bool like_formula = !is_number && first != std::string_view::npos &&
                            contains("=+-@\t\r\n", name.substr(first, 1));
  std::string text = like_formula ? "\"'" : "\"";
  for (const char c : name) text.append(c == '"' ? 2 : 1, c);
  return text += '"';
}

}  // namespace

void write_text_report(const StagedFile& file, const Table& table, char separator,
                       const Progress& keep_going) {
  File made(file.file(), file.output());
  std::string text = table.key;
  const auto flush = [&] {
    report(keep_going, 1);
    made.append(std::as_bytes(std::span(text)));
    text.clear();
  };
  for (const Column& column : table.columns) text.append(1, separator).append(column.name);
  text += "\r\n";
  for (Index row = 0; row < table.rows; ++row) {
    text += as_text(table.name_of(row));
    for (const Column& column : table.columns) {
      const double value = column.value(row);
      text.append(1, separator)
          .append(std::isnan(value) ? ""
                  : column.is_count ? std::to_string(static_cast<Index>(value))
                                    : shortest(value));
    }
    text += "\r\n";
    if (text.size() > (1 << 20)) flush();
  }
  flush();
  made.close();
}

}  // namespace clino
