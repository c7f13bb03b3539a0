#include "app/messages.hpp"

#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "clino/names.hpp"

namespace clino::app {
namespace {

using Json = nlohmann::ordered_json;

// File names need not be UTF-8.
std::string dumped(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string threads(int count) {
  return std::to_string(count) + (count == 1 ? " thread" : " threads");
}

}  // namespace

void print_warnings(const Report& report) {
  for (const std::string& warning : report.warnings)
    std::cerr << "clino: warning: " << warning << "\n";
  if (!report.tiles) return;
  for (const std::string& failure : report.tiles->failures)
    std::cerr << "clino: " << failure << "\n";
  for (const std::string& path : report.tiles->incomplete) {
    std::cerr << "clino: " << path << " is incomplete: it has nodata where it needs a bad tile.\n";
  }
}

std::string summary(const Report& report) {
  std::ostringstream text;
  text << (report.output.empty() ? report.input : report.output) << ": " << report.width << " x "
       << report.height << " cells of " << report.product
       << (report.unit == "1" ? "" : " in " + report.unit)
       << (report.tiles ? ", in " + std::to_string(report.tiles->written) + " tiles written and " +
                              std::to_string(report.tiles->kept) + " kept"
                        : "")
       << "; " << name_of(report.distance) << " distances, heights in " << report.height_unit
       << "; " << name_of(report.device) << " (" << report.device_name << ", "
       << threads(report.threads) << "), " << std::fixed << std::setprecision(2) << report.seconds
       << " s\n";
  return text.str();
}

std::string check_line(const Report& report) {
  const CheckResult& check = report.check.value();
  std::ostringstream text;
  text << "check " << (check.passed() ? "passed" : "FAILED")
       << ": the largest difference from the float64 reference is " << std::setprecision(2)
       << check.max_difference << (report.product == "slope" ? " degrees" : "") << " (limit "
       << CheckResult::tolerance << ")";
  if (!check.passed()) {
    text << " at column " << check.column << ", row " << check.row << ", and "
         << check.nodata_mismatches << " cells disagree on nodata; "
         << (report.output.empty() ? "nothing was" : report.output + " was not") << " written";
  }
  text << ".\n";
  return text.str();
}

std::string device_list(const Devices& devices) {
  std::ostringstream text;
  text << "cpu     " << devices.cpu_target << ", " << threads(devices.cpu_threads) << "\n";
  for (const Gpu& gpu : devices.gpus) {
    text << "cuda:" << gpu.index << "  " << gpu.name << ", compute capability "
         << gpu.compute_capability / 10 << "." << gpu.compute_capability % 10 << ", "
         << gpu.memory / (1 << 20) << " MiB\n";
  }
  if (devices.gpus.empty()) text << "cuda    none: " << devices.why_no_gpu << "\n";
  return text.str();
}

std::string devices_json(const Devices& devices) {
  Json gpus = Json::array();
  for (const Gpu& gpu : devices.gpus) {
    gpus.push_back({{"index", gpu.index}, {"name", gpu.name}, {"memory_bytes", gpu.memory}});
  }
  return dumped({{"cpu", {{"target", devices.cpu_target}, {"threads", devices.cpu_threads}}},
                 {"gpus", gpus}});
}

std::string error_json(const std::string& sentence, const Report* partial) {
  Json json{{"error", sentence}};
  if (partial != nullptr) json.update(Json::parse(to_json(*partial)));
  return dumped(json);
}

}  // namespace clino::app
