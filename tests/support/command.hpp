#pragma once

// The clino command as a child process.

#include <sys/types.h>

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
  explicit Command(const std::vector<std::string>& arguments, const std::string& prelude = "true");

  void signal(int number) const;
  Outcome wait();

 private:
  Folder streams_;
  pid_t pid_ = 0;
};

inline Outcome run_clino(const std::vector<std::string>& arguments,
                         const std::string& prelude = "true") {
  return Command(arguments, prelude).wait();
}

// The line goes through a shell, in that folder.
inline Outcome run_in(const Folder& folder, const std::string& line) {
  return run_clino({}, "cd " + folder / "" + " && exec \"$0\" " + line);
}

}  // namespace clino::testing
