#pragma once

#include <string>
#include <vector>

#include "clino/options.hpp"

namespace clino::app {

struct Arguments {
  enum class Command { help, product, stats, devices };

  Command command = Command::help;
  std::string help;  // what --help, --version or describe asked for
  std::string product;
  std::vector<std::string> inputs;
  std::string output;
  Options options;
  bool json = false;
  bool quiet = false;
};

// Throws UsageError.
Arguments parse_arguments(int argc, const char* const* argv);

}  // namespace clino::app
