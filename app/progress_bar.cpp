#include "app/progress_bar.hpp"

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <string>

#include "app/signals.hpp"

namespace clino::app {
namespace {

constexpr const char* wipe_line = "\r\033[K";

class ProgressBar {
 public:
  explicit ProgressBar(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO) == 1) {}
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

Report with_progress_bar(bool wanted, const std::function<Report(const Progress&)>& job) {
  defer_signals();
  ProgressBar bar(wanted);
  return job([&](double fraction) {
    bar.show(fraction);
    return !stop_requested();
  });
}

}  // namespace clino::app
