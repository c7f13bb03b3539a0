#include "core/platform/process.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <initializer_list>

namespace clino {
namespace {

std::atomic<int> noted = 0;

void note(int signal) {
  noted = signal;
}

// Installs a signal handler, and returns the previous handler.
sighandler_t handle(int signal, sighandler_t handler) {
  struct sigaction action{};
  struct sigaction before{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, &before);
  return before.sa_handler;
}

}  // namespace

std::uint64_t file_size_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

std::uint64_t open_file_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

void prepare_standard_streams() {}

bool stderr_is_terminal() {
  return isatty(STDERR_FILENO) == 1;
}

std::size_t room_in_stdout(std::chrono::milliseconds patience) {
  struct stat status{};
  if (fstat(STDOUT_FILENO, &status) != 0 || S_ISREG(status.st_mode)) return SIZE_MAX;
  pollfd room{STDOUT_FILENO, POLLOUT, 0};
  return poll(&room, 1, static_cast<int>(patience.count())) > 0 ? PIPE_BUF : 0;
}

void set_environment(const std::string& name, const std::string& value, bool replace) {
  setenv(name.c_str(), value.c_str(), replace ? 1 : 0);
}

void defer_signals() {
  handle(SIGINT, note);
  handle(SIGTERM, note);
  if (handle(SIGHUP, note) == SIG_IGN) handle(SIGHUP, SIG_IGN);  // under nohup
  // These signals would kill the process in mid-write. Ignoring them makes the write fail instead.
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

}  // namespace clino
