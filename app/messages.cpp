#include "app/messages.hpp"

#include <fmt/format.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "clino/names.hpp"

namespace clino::app {
namespace {

using Json = nlohmann::ordered_json;

// Serialises the JSON. File names need not be valid UTF-8, so invalid bytes are replaced.
std::string dumped(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string counted(std::size_t count, const char* thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  int continuing = 0;  // continuation bytes still due in the current UTF-8 character
  for (std::size_t k = 0; k < text.size(); ++k) {
    const auto byte = static_cast<unsigned char>(text[k]);
    const bool is_c1 = byte >= 0x80 && byte < 0xA0 && (continuing == 0 || text[k - 1] == '\xC2');
    if (is_c1 && continuing > 0) shown.pop_back();
    shown += byte < ' ' || byte == 0x7F || is_c1 ? '?' : text[k];
    continuing = byte >= 0xC2   ? std::countl_one(byte) - 1
                 : byte >= 0x80 ? std::max(continuing - 1, 0)
                                : 0;
  }
  return shown;
}

std::string summary(const Report& report) {
  const std::string tiles =
      report.tiles ? fmt::format(", in {} written and {} kept",
                                 counted(report.tiles->written, "tile"), report.tiles->kept)
                   : "";
  std::string over =
      report.over ? fmt::format(" over {} x {}", report.over->columns, report.over->rows) : "";
  if (const auto& span = report.over_span)
    over += fmt::format(" ({:g} x {:g} m)", span->x, span->y);

  const std::string subject =
      !report.lines.empty()
          ? "the grade of " + counted(report.lines.size(), "line")
          : fmt::format(
                "{} x {} cells of {}", report.width, report.height,
                report.bands.empty() ? report.product : counted(report.bands.size(), "band"));
  const std::string north = report.north ? fmt::format(", {} north", name_of(*report.north)) : "";
  return fmt::format("{}: {}{}{}{}; {} distances{}, heights in {}{}; {} ({}, {}), {:.2f} s",
                     printable(report.output.empty() ? report.input : report.output), subject,
                     report.unit == "1" ? "" : " in " + printable(report.unit), over, tiles,
                     name_of(report.distance), north, printable(report.height_unit),
                     report.height_unit_is_assumed ? " (assumed)" : "", name_of(report.device),
                     report.device_name, counted(report.threads, "thread"), report.seconds);
}

std::string check_line(const Report& report) {
  const CheckResult& check = report.check.value();
  std::string text = fmt::format(
      "check {}: the largest difference from the float64 reference is {:.2g}{} (limit {})",
      check.passed() ? "passed" : "FAILED", check.max_difference,
      report.product == "slope" ? " degrees" : "", CheckResult::tolerance);
  if (!check.passed()) {
    text +=
        fmt::format(" at column {}, row {}, and {} cells disagree on nodata; {} written",
                    check.column, check.row, check.nodata_mismatches,
                    report.output.empty() ? "nothing was" : printable(report.output) + " was not");
  }
  return text + ".";
}

std::string device_list(const Devices& devices) {
  std::string text =
      fmt::format("cpu     {}, {}\n", devices.cpu_target, counted(devices.cpu_threads, "thread"));
  for (const Gpu& gpu : devices.gpus) {
    text += fmt::format("cuda:{}  {}, compute capability {}.{}, {} MiB\n", gpu.index, gpu.name,
                        gpu.compute_capability / 10, gpu.compute_capability % 10,
                        gpu.memory / (1 << 20));
  }
  if (devices.gpus.empty()) text += fmt::format("cuda    none: {}\n", devices.why_no_gpu);
  return text;
}

std::string commands_json() {
  Json all = Json::array();
  for (const Command& command : commands()) {
    Json options = Json::array();
    for (const OptionDescription& option : command.options) {
      options.push_back({{"name", option.name},
                         {"value", option.value},
                         {"words", literal_values_of(option)},
                         {"default", option.default_value},
                         {"repeats", option.repeats},
                         {"heading", option.heading},
                         {"help", option.help}});
    }
    all.push_back({{"name", command.name},
                   {"operands", command.operands},
                   {"summary", command.summary},
                   {"options", options}});
  }
  return dumped({{"version", version()}, {"commands", all}});
}

std::string devices_json(const Devices& devices) {
  Json gpus = Json::array();
  for (const Gpu& gpu : devices.gpus) {
    gpus.push_back({{"index", gpu.index}, {"name", gpu.name}, {"memory_bytes", gpu.memory}});
  }
  return dumped({{"cpu", {{"target", devices.cpu_target}, {"threads", devices.cpu_threads}}},
                 {"gpus", gpus}});
}

Json json_of(const Error& error) {
  return {{"error", error.what()},
          {"code", name_of(error.code())},
          {"option", *error.option() != '\0' ? Json(error.option()) : Json()}};
}

std::string json_line(const Json& json) {
  return dumped(json, -1);
}

std::string error_json(const Error& error, const Report* partial) {
  Json json = json_of(error);
  if (partial != nullptr) json.update(Json::parse(to_json(*partial)));
  return dumped(json);
}

}  // namespace clino::app
