#include "app/values.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace clino::app {
namespace {

std::vector<double> parse_numbers(const std::string& text, const std::string& flag) {
  std::vector<double> numbers;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    begin = std::min(text.find_first_not_of(' ', begin), end);
    numbers.push_back(parse_number<double>(text.substr(begin, end - begin), flag));
    begin = end + 1;
  }
  return numbers;
}

}  // namespace

std::string lowercase(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

CellSize parse_cell_size(const std::string& text) {
  const std::vector<double> sides = parse_numbers(text, "--cell-size");
  if (sides.size() > 2) throw UsageError("--cell-size needs one number, or two as X,Y.");
  return {sides.front(), sides.back()};
}

// As in GDAL_CACHEMAX, a small bare number counts megabytes.
std::int64_t parse_memory(const std::string& given) {
  const std::string lower = lowercase(given);
  double amount = 0;
  std::string_view unit = std::from_chars(lower.data(), lower.data() + lower.size(), amount).ptr;
  int power = unit.empty() && amount < 100'000 ? 2 : 0;
  if (const auto prefix =
          unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
      prefix != std::string_view::npos) {
    power = static_cast<int>(prefix) + 1;
    unit.remove_prefix(unit.substr(1) == "ib" ? 2 : 1);
  }
  const double bytes = std::ldexp(amount, 10 * power);
  if (!(unit.empty() || unit == "b") || !(bytes >= 1 && bytes < 0x1p60)) {
    throw UsageError("--memory needs a size such as 500M or 2G, not \"" + given + "\".");
  }
  return static_cast<std::int64_t>(bytes);
}

std::vector<double> parse_classes(const std::string& text, Units units) {
  if (lowercase(text) != "avalanche") return parse_numbers(text, "--classes");
  std::vector<double> breaks{30, 35, 40, 45};
  for (double& value : breaks) {
    const double radians = value * std::numbers::pi / 180;
    if (units == Units::radians) value = radians;
    if (units == Units::percent) value = std::round(1e10 * std::tan(radians)) / 1e8;
  }
  return breaks;
}

Also parse_also(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw UsageError("--also needs PRODUCT=FILE, not \"" + text + "\".");
  }
  return {lowercase(text.substr(0, equals)), text.substr(equals + 1)};
}

void parse_device(const std::string& text, ExecutionOptions& execution) {
  const bool numbered = text.starts_with("cuda:");
  execution.device = numbered ? Device::cuda : parse_choice<Device>(text, "--device");
  if (numbered) execution.gpu = parse_number<int>(text.substr(5), "--device cuda:N");
}

}  // namespace clino::app
