#pragma once

// Small string helpers. None depends on the process's locale.

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/grid.hpp"

namespace clino {

std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
std::string_view trimmed(std::string_view text);

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// "a, b, c"; a long list is cut short.
std::string joined(const std::vector<std::string>& items);

// The fewest digits that read back as the same number.
std::string shortest(double value);

// To 12 digits, so that 0.1 * 3 reads as 0.3.
std::string readable(double value);

// "1.5 GiB"
std::string readable_bytes(Index bytes);

// Of words with spaces between, as GDAL lists things.
bool has_word(std::string_view words, std::string_view word);

}  // namespace clino
