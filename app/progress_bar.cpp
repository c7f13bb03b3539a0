#include "app/progress_bar.hpp"

#include <unistd.h>

#include <iostream>
#include <string>

namespace clino::app {
namespace {

constexpr const char* wipe_line = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() {
  if (shown_percent_ >= 0) std::cerr << wipe_line;
}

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

}  // namespace clino::app
