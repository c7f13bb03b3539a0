#pragma once

#include <optional>
#include <string_view>

#include "io/text/lines.hpp"

namespace clino {

// With that decimal mark, and perhaps thousands in groups of three. NaN for NA and its like.
std::optional<double> parse_number(std::string_view field, char decimal_mark);

// With either decimal mark. An empty field is not one.
bool looks_numeric(std::string_view field);

// The decimal mark of the lines after this one, from the first number that can be read only one
// way. Fails if "1,234" is there and nothing tells what it means.
char find_decimal_mark(Lines lines, char delimiter);

// As parse_number, but fails on the current line.
double require_number(const Lines& lines, std::string_view field, char decimal_mark);

}  // namespace clino
