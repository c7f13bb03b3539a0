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

// Joins the items as "a, b, c". A long list is cut short.
std::string joined(const std::vector<std::string>& items);

// Formats a number with the fewest digits that read back as the same number.
std::string shortest(double value);

// Formats a number to 12 significant digits, so that 0.1 * 3 reads as 0.3.
std::string readable(double value);

// Formats a size as, for example, "1.5 GiB".
std::string readable_bytes(Index bytes);

// Whether `word` is in a space-separated list, which is how GDAL lists things.
bool has_word(std::string_view words, std::string_view word);

}  // namespace clino
