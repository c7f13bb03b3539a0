#pragma once

// The commands and options that can be typed after "clino". The parser, the man page, shell
// completion and the QGIS plugin are all generated from these descriptions.

#include <string>
#include <vector>

#include "clino/options.hpp"

namespace clino::app {

struct Command {
  // `product` stands for any job that writes a raster, and `stats` for any other job on a DEM.
  enum class Kind { product, stats, compare, gdaldem, devices, describe };

  Kind kind;
  std::string name;
  std::string operands;  // such as "INPUT... OUTPUT"
  std::string summary;
  std::vector<OptionDescription> options;  // the options that apply to this command
  std::vector<std::string> first_words;    // the choices for the first operand, unless it is a file
};

std::vector<Command> commands();

// Options that only the command line has, so the library's option table omits them.
OptionDescription quiet_option();
OptionDescription json_option();
OptionDescription progress_option();

// Returns the option's literal values, without placeholders. For "auto|cpu|cuda|cuda:N" they are
// "auto", "cpu" and "cuda".
std::vector<std::string> literal_values_of(const OptionDescription& option);

// Returns the option's help text, followed by its default and a note if it may repeat.
std::string help_of(const OptionDescription& option);

extern const char* const program_summary;
extern const char* const input_help;
extern const char* const output_help;
extern const char* const examples;
extern const char* const exit_statuses;

}  // namespace clino::app
