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
  pid_t pid = 0;
  if (posix_spawnp(&pid, "bash", nullptr, nullptr, list_of(words).List(), environ) != 0) {
    throw std::runtime_error("cannot start bash");
  }
  process_ = pid;
}

Command::Command(const Folder& folder, const std::string& line)
    : Command(std::vector<std::string>(), "cd " + folder / "" + " && exec \"$0\" " + line) {}

void Command::signal(int number) const {
  ASSERT_EQ(::kill(static_cast<pid_t>(process_), number), 0);
}

void Command::kill() const {
  signal(SIGKILL);
}

Outcome Command::wait() {
  int status = 0;
  EXPECT_EQ(waitpid(static_cast<pid_t>(process_), &status, 0), process_);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          read_bytes(streams_ / "out"), read_bytes(streams_ / "err")};
}

void skip_unless_posix(const std::string& /*what*/) {}

}  // namespace clino::testing
