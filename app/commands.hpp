#pragma once

// What can be typed after "clino". The parser, the man page, shell completion and the QGIS plugin
// all come from this.

#include <string>
#include <vector>

#include "clino/options.hpp"

namespace clino::app {

struct Command {
  enum class Kind { product, stats, gdaldem, devices, describe };

  Kind kind;
  std::string name;
  std::string operands;  // such as "INPUT... OUTPUT"
  std::string summary;
  std::vector<OptionDescription> options;  // those that concern it
  std::vector<std::string> first_words;    // what its first operand can be, if that is not a file
};

std::vector<Command> commands();

// Those of the command line alone, which the library's table does not have.
OptionDescription quiet_option();
OptionDescription json_option();
OptionDescription progress_option();

// The values that can be typed as they stand: "auto", "cpu" and "cuda" of "auto|cpu|cuda|cuda:N".
std::vector<std::string> words_of(const OptionDescription& option);

// With its default, and whether it repeats.
std::string help_of(const OptionDescription& option);

extern const char* const program_summary;
extern const char* const input_help;
extern const char* const output_help;
extern const char* const examples;
extern const char* const exit_statuses;

}  // namespace clino::app
