#pragma once

// Conversions between option values and their command-line text.

#include <charconv>

#include "clino/errors.hpp"
#include "clino/names.hpp"
#include "core/text.hpp"

namespace clino {

// An option's text. into() parses it as the type of the given field, or throws UsageError.
struct OptionValue {
  std::string flag;
  std::string text;

  [[noreturn]] void refuse(const std::string& wanted) const;

  // Parses a distance with its unit, and returns it in metres. Anything else is refused as not
  // being `wanted`.
  [[nodiscard]] double metres(
      const std::string& wanted = "a distance with its unit, such as 10m or 25ft") const;

  template <class T>
  void into(std::optional<T>& field) const {
    T value{};
    into(value);
    field = value;
  }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  void into(Number& field) const {
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, field);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      refuse(std::is_integral_v<Number> ? "a whole number" : "a number");
    }
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  void into(Enum& field) const {
    for (const auto& named : names(field)) {
      if (lowercase(named.name) != lowercase(text)) continue;
      field = named.value;
      return;
    }
    throw UsageError(fmt::format("{} must be one of {}, not \"{}\".", flag, choices<Enum>(), text));
  }

  void into(bool& field) const;
  void into(std::string& field) const;
  void into(CellSize& field) const;
  void into(Over& field) const;
  void into(Radius& field) const;
  void into(Bbox& field) const;
  void into(std::vector<double>& field) const;
  void into(std::vector<std::string>& field) const;  // the last two overloads append
  void into(std::vector<Also>& field) const;
};

// Parsers for the options that need more than the into() of their field's type.
void set_memory(Options& options, const OptionValue& value);
void set_nodata(Options& options, const OptionValue& value);
void set_classes(Options& options, const OptionValue& value);
void set_measure(Options& options, const OptionValue& value);
void set_colors(Options& options, const OptionValue& value);
void set_bands(Options& options, const OptionValue& value);
void set_step(Options& options, const OptionValue& value);
void set_sustained(Options& options, const OptionValue& value);
void set_min_area(Options& options, const OptionValue& value);
void set_method(Options& options, const OptionValue& value);
void set_edges(Options& options, const OptionValue& value);
void set_device(Options& options, const OptionValue& value);

// Returns a value as output metadata records it, or "" if it is unset. A list of strings or of Also
// has a line for each item.
std::string value_text(bool value);
std::string value_text(const std::string& value);
std::string value_text(const CellSize& value);
std::string value_text(const Over& value);
std::string value_text(const Radius& value);
std::string value_text(const Bbox& value);
std::string value_text(const std::vector<double>& values);
std::string value_text(const std::vector<std::string>& values);
std::string value_text(const std::vector<Also>& values);

template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
std::string value_text(T value) {
  if constexpr (std::is_enum_v<T>) {
    return std::string(name_of(value));
  } else {
    return readable(static_cast<double>(value));
  }
}

template <class T>
std::string value_text(const std::optional<T>& value) {
  return value ? value_text(*value) : "";
}

// Returns the numbers in a value, to be checked against the option's Limits.
template <class T>
std::vector<double> numbers_in(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return {static_cast<double>(value)};
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    return value;
  } else if constexpr (std::is_same_v<T, CellSize>) {
    return {value.x, value.y};
  } else if constexpr (std::is_same_v<T, Bbox>) {
    return {value.x_min, value.y_min, value.x_max, value.y_max};
  } else if constexpr (requires { value.has_value(); }) {
    return value ? numbers_in(*value) : std::vector<double>();
  } else {
    return {};
  }
}

}  // namespace clino
