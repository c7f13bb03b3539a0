#pragma once

// Options' values from their text. Each throws UsageError.

#include <charconv>
#include <string>
#include <vector>

#include "clino/errors.hpp"
#include "clino/names.hpp"

namespace clino::app {

std::string lowercase(std::string text);

template <class Number>
Number parse_number(const std::string& given, const std::string& flag) {
  Number value{};
  const char* end = given.data() + given.size();
  const auto parsed = std::from_chars(given.data() + (given.starts_with('+') ? 1 : 0), end, value);
  if (parsed.ec == std::errc() && parsed.ptr == end) return value;
  throw UsageError(flag + " needs a " + (std::is_integral_v<Number> ? "whole " : "") +
                   "number, not \"" + given + "\".");
}

template <class Enum>
std::string choices() {
  std::string text;
  for (const auto& named : names(Enum{})) text.append(text.empty() ? "" : "|").append(named.name);
  return text;
}

template <class Enum>
Enum parse_choice(const std::string& text, const std::string& flag) {
  for (const auto& named : names(Enum{})) {
    if (named.name == lowercase(text)) return named.value;
  }
  throw UsageError(flag + " must be one of " + choices<Enum>() + ", not \"" + text + "\".");
}

CellSize parse_cell_size(const std::string& text);
std::int64_t parse_memory(const std::string& given);
std::vector<double> parse_classes(const std::string& text, Units units);
Also parse_also(const std::string& text);
void parse_device(const std::string& text, ExecutionOptions& execution);

}  // namespace clino::app
