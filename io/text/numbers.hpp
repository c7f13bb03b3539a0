#pragma once

#include <optional>
#include <string_view>

#include "io/text/lines.hpp"

namespace clino {

// Parses a number with the given decimal mark and optional thousands separators. Returns NaN for a
// missing value such as NA, and nullopt if the field is not a number.
std::optional<double> parse_number(std::string_view field, char decimal_mark);

// Whether the field parses with either decimal mark. False for an empty field.
bool looks_numeric(std::string_view field);

// Finds the decimal mark of the lines after the current one, from the first number that can be read
// only one way. Throws InputError if there is a number like "1,234" and nothing shows what its
// comma means.
char find_decimal_mark(Lines lines, char delimiter);

// Like parse_number(), but throws InputError for the current line if the field is not a number.
double require_number(const Lines& lines, std::string_view field, char decimal_mark);

// Appends a line's numbers if it holds only plain finite ones between blanks, as nearly every line
// does. Otherwise returns false, and leaves `numbers` as it was.
bool add_plain_numbers(std::string_view line, std::vector<double>& numbers);

}  // namespace clino
