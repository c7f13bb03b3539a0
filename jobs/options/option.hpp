#pragma once

// The description of an option. table.cpp has a row for each option. The command line,
// set_option(), validation, output metadata, --resume and Python all work from those rows.

#include <map>
#include <span>

#include "core/product.hpp"
#include "jobs/options/value.hpp"

namespace clino {

// The heading under which the help lists an option.
enum class OptionGroup { product, input, area, output, questions, lines, run };

// The jobs that take an option. Each of the first four scopes includes the ones listed above it.
// The last two have options of their own, and take some of the others.
enum class Scope {
  grid,     // options that describe an array's grid
  arrays,   // jobs on arrays
  files,    // jobs that read files
  rasters,  // jobs that write a raster of one product
  stack,
  grade,
};

// What an option changes in an output raster. --resume redoes a tile when an option differs, unless
// the option changes `nothing`.
enum class Changes {
  cells,  // the cell values, so the metadata records the option
  file,   // something evident from the file itself, so the metadata omits the option
  nothing,
};

// The condition that every number in an option's value must meet.
struct Limits {
  bool (*allow)(double) = nullptr;
  std::string_view in_words;
};

// Access to an option's member of Options. The member's initial value is the option's default.
struct Field {
  void (*set)(Options&, const OptionValue&);
  std::string (*text)(const Options&);
  std::vector<double> (*numbers)(const Options&);
  std::string choices;  // the names of an enum's values; empty for other types
  bool is_switch;
  bool repeats;
};

struct Option {
  std::string_view name;
  std::string_view placeholder;  // names the value in the help; empty for a switch or an enum
  std::string_view help;
  Field field;
  OptionGroup group;
  Scope scope;
  Changes changes = Changes::cells;
  Limits limits;

  [[nodiscard]] bool concerns(const Product& product) const {
    return group != OptionGroup::product || product.takes(name);
  }
  [[nodiscard]] bool is_for(Scope job) const;
  [[nodiscard]] bool is_default(const Options& options) const;
};

// Returns every option, in the order in which options must be set.
std::span<const Option> option_table();

OptionDescription description_of(const Option& option);

// Respells each option in a message as a Python keyword: "give --z-unit" becomes "give z_unit".
std::string with_keywords(std::string sentence);

inline void require_usage(bool condition, const std::string& otherwise,
                          std::string_view option = {}) {
  if (!condition) throw UsageError(otherwise, option);
}

// Throws UsageError for a value outside its limits, for options that conflict, or for an option
// that is set although `scope` does not take it.
void validate(const Options& options, Scope scope);

// Both return values by option name. cell_settings() has the options that affect the product's
// cells. file_settings() has those, other than defaults, that affect only the file.
std::map<std::string, std::string> cell_settings(const Options& options, const Product& product);
std::map<std::string, std::string> file_settings(const Options& options);

}  // namespace clino
