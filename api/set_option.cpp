#include <charconv>
#include <cmath>
#include <map>

#include "clino/errors.hpp"
#include "clino/names.hpp"
#include "core/reference.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

// An option's text, to be read as whatever its field needs.
struct Value {
  std::string flag;
  std::string text;

  [[noreturn]] void refuse(const std::string& wanted) const {
    throw UsageError(concat(flag, " needs ", wanted, ", not \"", text, "\"."));
  }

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
      if (named.name != lowercase(text)) continue;
      field = named.value;
      return;
    }
    throw UsageError(concat(flag, " must be one of ", choices<Enum>(), ", not \"", text, "\"."));
  }

  void into(bool& field) const {
    if (!is_one_of(lowercase(text), {"true", "false"})) refuse("true or false");
    field = lowercase(text) == "true";
  }

  void into(std::string& field) const {
    if (text.empty()) refuse("a name");
    field = text;
  }

  void into(CellSize& field) const {
    const std::vector<double> sides = numbers();
    if (sides.size() > 2) refuse("one number, or two as X,Y");
    field = {sides.front(), sides.back()};
  }

  void into(std::vector<std::string>& field) const { field.push_back(text); }

  void into(std::vector<Also>& field) const {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) refuse("PRODUCT=FILE");
    field.push_back({lowercase(text.substr(0, equals)), text.substr(equals + 1)});
  }

  [[nodiscard]] std::vector<double> numbers() const {
    std::vector<double> all;
    for (std::size_t begin = 0; begin <= text.size();) {
      const std::size_t end = std::min(text.find(',', begin), text.size());
      Value{flag, std::string(trimmed(text.substr(begin, end - begin)))}.into(all.emplace_back());
      begin = end + 1;
    }
    return all;
  }

  // As in GDAL_CACHEMAX, a small bare number counts megabytes.
  [[nodiscard]] std::int64_t bytes() const {
    const std::string lower = lowercase(text);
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
      refuse("a size such as 500M or 2G");
    }
    return static_cast<std::int64_t>(count);
  }

  [[nodiscard]] std::vector<double> breaks(Units units) const {
    if (lowercase(text) != "avalanche") return numbers();
    std::vector<double> all{30, 35, 40, 45};
    for (double& value : all) {
      const double radians = value / degrees_per_radian;
      if (units == Units::radians) value = radians;
      if (units == Units::percent) value = std::round(1e10 * std::tan(radians)) / 1e8;
    }
    return all;
  }

  void into(ExecutionOptions& field) const {
    if (!text.starts_with("cuda:")) return into(field.device);
    field.device = Device::cuda;
    Value{flag + " cuda:N", text.substr(5)}.into(field.gpu);
  }
};

}  // namespace

void set_option(Options& options, std::string_view name, const std::string& text) {
  const Value value{concat("--", name), text};
  const auto is = [&](std::string_view spelling, auto& field) {
    if (name == spelling) value.into(field);
    return name == spelling;
  };
  auto& [stencil, input, output, execution, questions, check, progress] = options;
  Light& light = stencil.light;
  if (name == "memory") {
    execution.memory = value.bytes();
  } else if (name == "classes") {
    questions.classes = value.breaks(stencil.units);
  } else if (!(
                 // clang-format off
      is("units", stencil.units) || is("method", stencil.method) || is("edges", stencil.edges) ||
      is("voids", stencil.voids) || is("north", stencil.north) || is("kind", stencil.curvature) ||
      is("azimuth", light.azimuth) || is("altitude", light.altitude) ||
      is("exaggeration", light.exaggeration) || is("multidirectional", light.multidirectional) ||
      is("distance", input.distance) || is("band", input.band) || is("src-nodata", input.nodata) ||
      is("crs", input.crs) || is("cell-size", input.cell_size) || is("z-unit", input.z_unit) ||
      is("z-factor", input.z_factor) || is("rgb", input.rgb) ||
      is("format", output.format) || is("co", output.creation_options) ||
      is("precision", output.precision) || is("overwrite", output.overwrite) ||
      is("resume", output.resume) || is("also", output.also) || is("preview", output.preview) ||
      is("zones", questions.zones) || is("zone-field", questions.zone_field) ||
      is("report", questions.report) ||
      is("device", execution) || is("threads", execution.threads) || is("check", check))) {
    // clang-format on
    throw UsageError(concat("There is no option ", value.flag, "."));
  }
}

}  // namespace clino
