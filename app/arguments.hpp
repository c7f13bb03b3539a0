#pragma once

#include <string>
#include <vector>

#include "clino/options.hpp"

namespace clino::app {

struct Arguments {
  enum class Command { help, product, stack, stats, grade, compare, devices };

  Command command = Command::help;
  std::string help;  // the text to print for --help, --version or describe
  std::string product;
  std::vector<std::string> inputs;
  std::string output;
  Options options;
  double tolerance = 0;  // of compare
  bool json = false;
  bool quiet = false;
};

// Parses the command line. Throws UsageError if it is wrong.
Arguments parse_arguments(int argc, const char* const* argv);

}  // namespace clino::app
