#pragma once

#include <functional>
#include <string>
#include <vector>

#include "clino/report.hpp"

namespace clino::app {

// Writes the command's messages to stderr: as text, or with --progress json as one JSON object per
// line.
class Console {
 public:
  // Scans the raw command line for --progress json, so that even a parsing error is reported in the
  // requested form.
  explicit Console(const std::vector<std::string>& words);

  // Runs the job and returns its report. A signal cancels the job. Unless `quiet` is set, a
  // progress bar is shown if stderr is a terminal.
  Report follow(bool quiet, const std::function<Report(const Progress&)>& job) const;

  void warn_of(const Report& report) const;  // prints the warnings and lists any bad tiles
  void inform(const std::string& line) const;
  void fail(const Error& error) const;

 private:
  void say(const char* key, const char* lead, const std::string& text) const;

  std::string command_;  // the command line, with secrets removed
  bool as_json_ = false;
};

}  // namespace clino::app
