#pragma once

// The clino command as a child process.

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/files.hpp"

namespace clino::testing {

struct Outcome {
  int status = 0;  // as a shell has it: 128 plus the signal, if one ended it
  std::string out;
  std::string err;
};

class Command {
 public:
  // `prelude` runs first in a shell that then becomes clino: "ulimit -f 10", "cd somewhere".
  // Windows has no such shell, so there a prelude skips the test.
  explicit Command(const std::vector<std::string>& arguments, const std::string& prelude = "true");

  // The line's words may be quoted.
  Command(const Folder& folder, const std::string& line);

  void signal(int number) const;  // it skips the test on Windows
  void kill() const;
  Outcome wait();

 private:
  Folder streams_;
  std::intptr_t process_ = 0;  // its id on Linux, and a handle on Windows
};

inline Outcome run_clino(const std::vector<std::string>& arguments,
                         const std::string& prelude = "true") {
  return Command(arguments, prelude).wait();
}

inline Outcome run_in(const Folder& folder, const std::string& line) {
  return Command(folder, line).wait();
}

// On Windows, ends the test as skipped. `what` completes "only POSIX has".
void skip_unless_posix(const std::string& what);

}  // namespace clino::testing
