#include "app/signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace clino::app {
namespace {

std::atomic<int> noted = 0;

void note(int signal) {
  noted = signal;
}

// Returns what was there before.
sighandler_t handle(int signal, sighandler_t handler) {
  struct sigaction action{};
  struct sigaction before{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, &before);
  return before.sa_handler;
}

}  // namespace

void defer_signals() {
  handle(SIGINT, note);
  handle(SIGTERM, note);
  if (handle(SIGHUP, note) == SIG_IGN) handle(SIGHUP, SIG_IGN);  // under nohup
  // These would kill us in the middle of a write; ignored, they make it fail.
  handle(SIGXFSZ, SIG_IGN);
  handle(SIGPIPE, SIG_IGN);
}

bool stop_requested() {
  return noted != 0;
}

void obey_deferred_signal() {
  if (!stop_requested()) return;
  handle(noted, SIG_DFL);
  static_cast<void>(std::raise(noted));
}

}  // namespace clino::app
