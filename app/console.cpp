#include "app/console.hpp"

#include <chrono>
#include <cmath>
#include <iostream>
#include <string>

#include <nlohmann/json.hpp>

#include "app/messages.hpp"
#include "core/platform/process.hpp"

namespace clino::app {
namespace {

constexpr const char* wipe_line = "\r\033[K";

class ProgressBar {
 public:
  explicit ProgressBar(bool wanted) : enabled_(wanted && stderr_is_terminal()) {}
  ~ProgressBar() {
    if (shown_percent_ >= 0) std::cerr << wipe_line;
  }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(double fraction);

 private:
  bool enabled_;
  int shown_percent_ = -1;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

void ProgressBar::show(double fraction) {
  const double elapsed =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const auto percent = static_cast<int>(100 * fraction);
  if (!enabled_ || elapsed < 0.15 || percent == shown_percent_) return;
  shown_percent_ = percent;

  constexpr int width = 40;
  const int filled = width * percent / 100;
  std::string line = wipe_line;
  line.append("[")
      .append(filled, '#')
      .append(width - filled, '-')
      .append("] ")
      .append(std::to_string(percent))
      .append("%");
  if (percent > 0 && percent < 100 && elapsed > 1) {
    line.append(", ")
        .append(std::to_string(static_cast<long>(elapsed * (1 / fraction - 1)) + 1))
        .append(" s left");
  }
  std::cerr << line;
}

}  // namespace

Console::Console(const std::vector<std::string>& words) {
  for (std::size_t k = 0; k < words.size(); ++k) {
    as_json_ |= words[k] == "--progress=json" ||
                (k > 0 && words[k - 1] == "--progress" && words[k] == "json");
    command_.append(k > 0 ? " " : "").append(words[k]);
  }
  command_ = without_secrets_of(words, command_);
}

Report Console::follow(bool quiet, const std::function<Report(const Progress&)>& job) const {
  defer_signals();
  if (as_json_) say("command", "", command_);
  ProgressBar bar(!quiet && !as_json_);
  double told = -1;
  return job([&](double fraction) {
    bar.show(fraction);
    fraction = std::floor(fraction * 1000) / 1000;
    if (as_json_ && fraction > told) std::cerr << json_line({{"progress", told = fraction}});
    return !stop_requested();
  });
}

void Console::say(const char* key, const char* lead, const std::string& text) const {
  std::cerr << (as_json_ ? json_line({{key, text}}) : lead + printable(text) + "\n");
}

void Console::warn_of(const Report& report) const {
  for (const std::string& warning : report.warnings) say("warning", "clino: warning: ", warning);
  if (!report.tiles) return;
  for (const std::string& failure : report.tiles->failures) say("warning", "clino: ", failure);
  for (const std::string& path : report.tiles->incomplete)
    say("warning", "clino: ", path + " is incomplete: it has nodata where it needs a bad tile.");
}

void Console::inform(const std::string& line) const {
  say("info", "", line);
}

void Console::fail(const Error& error) const {
  as_json_ ? void(std::cerr << json_line(json_of(error))) : say("error", "clino: ", error.what());
}

}  // namespace clino::app
