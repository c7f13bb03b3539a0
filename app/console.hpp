#pragma once

#include <functional>
#include <string>
#include <vector>

#include "clino/report.hpp"

namespace clino::app {

// All that the command says on stderr: to a person, or with --progress json as one object a line.
class Console {
 public:
  // It looks at the words itself, so that an error in parsing them is told in the right form too.
  explicit Console(const std::vector<std::string>& words);

  // Runs a job that a signal can stop. Unless `quiet`, a terminal shows a progress bar.
  Report follow(bool quiet, const std::function<Report(const Progress&)>& job) const;

  void warn_of(const Report& report) const;  // with any bad tiles
  void inform(const std::string& line) const;
  void fail(const Error& error) const;

 private:
  void say(const char* key, const char* lead, const std::string& text) const;

  std::string command_;  // without its secrets
  bool as_json_ = false;
};

}  // namespace clino::app
