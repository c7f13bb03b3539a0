#include "tests/support/command.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "core/text.hpp"

namespace clino::testing {

Command::Command(const std::vector<std::string>& arguments, const std::string& prelude) {
  std::vector<std::string> words{
      "bash", "-c",
      fmt::format("exec >'{}' 2>'{}'; {}{}", streams_ / "out", streams_ / "err", prelude,
                  R"( && exec "$0" "$@")"),
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("clino")};
  words.insert(words.end(), arguments.begin(), arguments.end());
  if (posix_spawnp(&pid_, "bash", nullptr, nullptr, list_of(words).List(), environ) != 0) {
    throw std::runtime_error("cannot start bash");
  }
}

void Command::signal(int number) const {
  ASSERT_EQ(kill(pid_, number), 0);
}

Outcome Command::wait() {
  int status = 0;
  EXPECT_EQ(waitpid(pid_, &status, 0), pid_);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          read_bytes(streams_ / "out"), read_bytes(streams_ / "err")};
}

}  // namespace clino::testing
