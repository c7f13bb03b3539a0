#include "core/text.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace clino {
namespace {

std::string with_letters_moved(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= from && letter < from + 26) letter = static_cast<char>(letter - from + to);
  }
  return result;
}

}  // namespace

std::string lowercase(std::string_view text) {
  return with_letters_moved(text, 'A', 'a');
}

std::string uppercase(std::string_view text) {
  return with_letters_moved(text, 'a', 'A');
}

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string joined(const std::vector<std::string>& items) {
  constexpr std::size_t most = 20;
  std::string text;
  for (std::size_t k = 0; k < std::min(items.size(), most); ++k) {
    text += (k > 0 ? ", " : "") + items[k];
  }
  return items.size() > most ? fmt::format("{} and {} more", text, items.size() - most) : text;
}

std::string shortest(double value) {
  std::array<char, 32> digits{};
  const bool plain = std::abs(value) >= 1e-4 && std::abs(value) < 1e16;
  const auto form = plain || value == 0 ? std::chars_format::fixed : std::chars_format::scientific;
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, form).ptr};
}

std::string readable(double value) {
  return fmt::format("{:.12g}", value);
}

std::string readable_bytes(Index bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return fmt::format("{} {}", std::round(amount * 10) / 10, units[unit]);
}

bool has_word(std::string_view words, std::string_view word) {
  return !word.empty() && contains(fmt::format(" {} ", words), fmt::format(" {} ", word));
}

}  // namespace clino
