#include "jobs/options/value.hpp"

#include <cmath>

#include "clino/errors.hpp"
#include "core/reference/reference.hpp"
#include "geo/length_unit.hpp"
#include "jobs/options/over.hpp"

namespace clino {

void OptionValue::refuse(const std::string& wanted) const {
  throw UsageError(fmt::format("{} needs {}, not \"{}\".", flag, wanted, text));
}

double OptionValue::metres(const std::string& wanted) const {
  const std::string lower = lowercase(trimmed(text));
  double amount = 0;
  const auto unit =
      length_unit_named(std::from_chars(lower.data(), lower.data() + lower.size(), amount).ptr);
  if (!unit || amount == 0) refuse(wanted);
  return amount * unit->metres;
}

void OptionValue::into(bool& field) const {
  if (!is_one_of(lowercase(text), {"true", "false"})) refuse("true or false");
  field = lowercase(text) == "true";
}

void OptionValue::into(std::string& field) const {
  if (text.empty()) refuse("a name");
  field = text;
}

void OptionValue::into(CellSize& field) const {
  std::vector<double> sides;
  into(sides);
  if (sides.size() > 2) refuse("one number, or two as X,Y");
  field = {sides.front(), sides.back()};
}

void OptionValue::into(Bbox& field) const {
  std::vector<double> sides;
  into(sides);
  if (sides.size() != 4) refuse("four numbers, as XMIN,YMIN,XMAX,YMAX");
  field = {sides[0], sides[1], sides[2], sides[3]};
}

void OptionValue::into(Over& field) const {
  const std::string lower = lowercase(trimmed(text));
  const char* const end = lower.data() + lower.size();
  if (const char* cross = std::from_chars(lower.data(), end, field.columns).ptr; *cross == 'x') {
    const auto rows = std::from_chars(cross + 1, end, field.rows);
    if (rows.ec == std::errc() && rows.ptr == end) return;
  }
  field = {.metres =
               metres("cells, such as 9x9, or a distance with its unit, such as 30m or 100ft")};
}

void OptionValue::into(Radius& field) const {
  const std::string lower = lowercase(trimmed(text));
  const char* const end = lower.data() + lower.size();
  double amount = 0;
  double rows = 0;
  const char* rest = std::from_chars(lower.data(), end, amount).ptr;
  const bool is_ellipse = *rest == 'x';
  if (is_ellipse) rest = std::from_chars(rest + 1, end, rows).ptr;
  if (is_one_of(trimmed(rest), {"cells", "cell"}) && is_ellipse == (rows > 0)) {
    field = {amount, rows};
    return;
  }
  field = {.metres = metres("a distance with its unit, such as 100m, or cells, such as 10cells")};
}

void OptionValue::into(std::vector<double>& field) const {
  std::vector<double> all;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    OptionValue{flag, std::string(trimmed(text.substr(begin, end - begin)))}.into(
        all.emplace_back());
    begin = end + 1;
  }
  field = std::move(all);
}

void OptionValue::into(std::vector<std::string>& field) const {
  field.push_back(text);
}

void OptionValue::into(std::vector<Also>& field) const {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) refuse("PRODUCT=FILE");
  field.push_back({lowercase(text.substr(0, equals)), text.substr(equals + 1)});
}

// As with GDAL_CACHEMAX, a small number with no unit is in megabytes.
void set_memory(Options& options, const OptionValue& value) {
  const std::string lower = lowercase(value.text);
  double amount = 0;
  std::string_view unit = std::from_chars(lower.data(), lower.data() + lower.size(), amount).ptr;
  int power = unit.empty() && amount < 100'000 ? 2 : 0;
  if (const auto prefix = unit.empty() ? unit.npos : std::string_view("kmgt").find(unit[0]);
      prefix != unit.npos) {
    power = static_cast<int>(prefix) + 1;
    unit.remove_prefix(unit.substr(1) == "ib" ? 2 : 1);
  }
  const double count = std::ldexp(amount, 10 * power);
  if (!(unit.empty() || unit == "b") || !(count >= 1 && count < 0x1p60)) {
    value.refuse("a size such as 500M or 2G");
  }
  options.execution.memory = static_cast<std::int64_t>(count);
}

void set_nodata(Options& options, const OptionValue& value) {
  if (lowercase(value.text) != "none") return value.into(options.input.nodata);
  options.input.nodata = NAN;  // NaN replaces the file's nodata value, and matches no height
  options.input.trust_heights = true;
}

void set_classes(Options& options, const OptionValue& value) {
  std::vector<double>& breaks = options.questions.classes;
  if (lowercase(value.text) == "compass")
    return breaks.assign(compass_classes.begin(), compass_classes.end());
  if (lowercase(value.text) != "avalanche") return value.into(breaks);
  breaks = {30, 35, 40, 45};
  for (double& one : breaks) {
    const double radians = one / degrees_per_radian;
    if (options.stencil.units == Units::radians) one = radians;
    if (options.stencil.units == Units::percent) one = std::round(1e10 * std::tan(radians)) / 1e8;
  }
}

static void add_items(const std::string& list, std::vector<std::string>& items) {
  for (std::size_t at = 0; at <= list.size();) {
    const std::size_t end = std::min(list.find(',', at), list.size());
    items.emplace_back(trimmed(std::string_view(list).substr(at, end - at)));
    at = end + 1;
  }
}

void set_measure(Options& options, const OptionValue& value) {
  add_items(value.text, options.questions.measure);
}

void set_colors(Options& options, const OptionValue& value) {
  add_items(value.text, options.output.colors);
}

void set_bands(Options& options, const OptionValue& value) {
  add_items(value.text, options.output.bands);
}

void set_step(Options& options, const OptionValue& value) {
  options.grade.step_m = value.metres();
}

void set_sustained(Options& options, const OptionValue& value) {
  options.grade.sustained_m = value.metres();
}

void set_min_area(Options& options, const OptionValue& value) {
  const std::string lower = lowercase(trimmed(value.text));
  double amount = 0;
  const auto [rest, error] = std::from_chars(lower.data(), lower.data() + lower.size(), amount);
  std::string unit(trimmed(rest));
  if (unit.ends_with("²")) unit.replace(unit.rfind("²"), std::string::npos, "2");
  if (unit == "acres") unit.pop_back();
  const auto all = names(AreaUnit());
  const auto* const named = std::ranges::find(all, unit, &Named<AreaUnit>::name);
  if (error != std::errc() || named == all.end())
    value.refuse(fmt::format("an area with its unit ({}), such as 500m2", choices<AreaUnit>()));
  options.questions.min_area_m2 = amount * square_metres_in(named->value);
}

// With --over no 3x3 method is used, so even naming the default method is refused.
void set_method(Options& options, const OptionValue& value) {
  value.into(options.stencil.method);
  if (options.stencil.over) refuse_method_with_over();
}

void set_edges(Options& options, const OptionValue& value) {
  value.into(options.stencil.edges);
  if (options.stencil.over && options.stencil.edges != Edges::nodata) refuse_edges_with_over();
}

void set_device(Options& options, const OptionValue& value) {
  if (!value.text.starts_with("cuda:")) return value.into(options.execution.device);
  options.execution.device = Device::cuda;
  OptionValue{value.flag + " cuda:N", value.text.substr(5)}.into(options.execution.gpu);
}

std::string value_text(bool value) {
  return value ? "yes" : "";
}

std::string value_text(const std::string& value) {
  return value;
}

std::string value_text(const CellSize& value) {
  return readable(value.x) + "," + readable(value.y);
}

std::string value_text(const Bbox& value) {
  return value_text(numbers_in(value));
}

std::string value_text(const Over& value) {
  return value.metres != 0 ? shortest(value.metres) + "m"
                           : fmt::format("{}x{}", value.columns, value.rows);
}

std::string value_text(const Radius& value) {
  if (value.metres != 0) return shortest(value.metres) + "m";
  const bool is_round = value.rows == 0 || value.rows == value.columns;
  return shortest(value.columns) + (is_round ? "" : "x" + shortest(value.rows)) + "cells";
}

std::string value_text(const std::vector<double>& values) {
  std::string text;
  for (const double value : values) text.append(text.empty() ? "" : ",").append(shortest(value));
  return text;
}

std::string value_text(const std::vector<std::string>& values) {
  std::string text;
  for (const std::string& value : values) text.append(value).append("\n");
  return text;
}

std::string value_text(const std::vector<Also>& values) {
  std::string text;
  for (const auto& [product, path] : values) text += fmt::format("{}={}\n", product, path);
  return text;
}

}  // namespace clino
