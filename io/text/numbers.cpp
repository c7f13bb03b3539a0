#include "io/text/numbers.hpp"

#include <charconv>
#include <cmath>

#include "core/pipeline/task.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

std::optional<double> plain_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return std::isfinite(value) ? value : not_a_number<double>;
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

// Removes the thousands separators from "1,234,567". Returns false if the digits are not properly
// grouped in threes.
bool ungroup(std::string& whole_part, char separator) {
  const std::size_t first = whole_part.find(separator);
  if (first == std::string::npos) return true;
  const std::size_t start = whole_part.front() == '-' || whole_part.front() == '+' ? 1 : 0;
  if (first == start || first > start + 3 || whole_part[start] == '0') return false;
  if ((whole_part.size() - first) % 4 != 0) return false;
  for (std::size_t k = first; k < whole_part.size(); ++k) {
    if ((k - first) % 4 == 0 ? whole_part[k] != separator : !is_digit(whole_part[k])) return false;
  }
  std::erase(whole_part, separator);
  return true;
}

bool means_missing(std::string_view field) {
  const std::string text = lowercase(field);
  return is_one_of(text, {"", "na", "n/a", "n.a.", "#n/a", "<na>", "null", "none", "nodata", "\\n",
                          "*", "-", "--", "1.#qnan", "-1.#qnan", "-1.#ind", "1.#inf", "-1.#inf"});
}

}  // namespace

std::optional<double> parse_number(std::string_view field, char decimal_mark) {
  if (decimal_mark == '.') {
    if (const auto value = plain_number(field)) return value;
  }
  if (means_missing(field)) return not_a_number<double>;

  const std::size_t mark = field.find(decimal_mark);
  std::string text(field.substr(0, mark));
  for (const char separator : {decimal_mark == '.' ? ',' : '.', ' ', '\''}) {
    if (!ungroup(text, separator)) return std::nullopt;
  }
  if (mark != std::string_view::npos) text.append(".").append(field.substr(mark + 1));
  return plain_number(text);
}

bool add_plain_numbers(std::string_view line, std::vector<double>& numbers) {
  const std::size_t before = numbers.size();
  const char* const end = line.data() + line.size();
  const auto is_gap = [](char c) { return c == ' ' || c == '\t'; };
  for (const char* next = line.data(); next < end; ++next) {
    if (is_gap(*next)) continue;
    double value = 0;
    const auto [after, error] = std::from_chars(next, end, value);
    if (error != std::errc() || !std::isfinite(value) || (after < end && !is_gap(*after))) {
      numbers.resize(before);
      return false;
    }
    numbers.push_back(value);
    if (after == end) break;
    next = after;
  }
  return true;
}

bool looks_numeric(std::string_view field) {
  return !field.empty() && (parse_number(field, '.') || parse_number(field, ','));
}

char find_decimal_mark(Lines lines, char delimiter) {
  std::vector<std::string_view> fields;
  std::optional<std::pair<Index, std::string_view>> doubtful;
  while (lines.next_data()) {
    if (!contains(lines.text(), ".") && !contains(lines.text(), delimiter == ',' ? "\"" : ","))
      continue;
    split(lines.text(), delimiter, fields);
    for (const std::string_view field : fields) {
      const bool with_point = parse_number(field, '.').has_value();
      const bool with_comma = parse_number(field, ',').has_value();
      if (with_point != with_comma) return with_point ? '.' : ',';
      if (with_comma && !doubtful && contains(field, ",")) doubtful = {lines.number(), field};
    }
  }
  if (!doubtful) return '.';
  if (delimiter == ';') return ',';  // decimal commas are why people use semicolons
  lines.fail_at(
      doubtful->first,
      fmt::format(
          "the comma in {} may mark decimals or thousands; save the file with decimal points",
          shown(doubtful->second)));
}

double require_number(const Lines& lines, std::string_view field, char decimal_mark) {
  if (const auto value = parse_number(field, decimal_mark)) return *value;
  lines.fail(fmt::format("{}{}", shown(field),
                         looks_numeric(field) ? " has another decimal mark than the numbers above"
                                              : " is not a number; write NA for a void"));
}

}  // namespace clino
