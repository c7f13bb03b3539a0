#pragma once

// What there is to know of an option. table.cpp has a row for each; the command line, set_option(),
// validation, outputs' metadata, --resume and Python all work from those rows.

#include <map>
#include <span>

#include "core/product.hpp"
#include "jobs/options/value.hpp"

namespace clino {

// Its heading in the help.
enum class OptionGroup { product, input, area, output, questions, run };

// The jobs that take it. Each has those before it too.
enum class Scope {
  grid,     // it describes an array's grid
  arrays,   // jobs on arrays
  files,    // jobs that read files
  rasters,  // jobs that write a raster
};

// What it changes in a raster that is written. --resume redoes a tile for any change but `nothing`.
enum class Changes {
  cells,  // the metadata has it
  file,   // the file itself shows it, so the metadata does not
  nothing,
};

// What each number in its value must be.
struct Limits {
  bool (*allow)(double) = nullptr;
  std::string_view in_words;
};

// Its place in Options, whose initial value is its default.
struct Field {
  void (*set)(Options&, const OptionValue&);
  std::string (*text)(const Options&);
  std::vector<double> (*numbers)(const Options&);
  std::string choices;  // of an enum
  bool is_switch;
  bool repeats;
};

struct Option {
  std::string_view name;
  std::string_view placeholder;  // for its value in the help; empty for a switch or an enum
  std::string_view help;
  Field field;
  OptionGroup group;
  Scope scope;
  Changes changes = Changes::cells;
  Limits limits;

  [[nodiscard]] bool concerns(const Product& product) const {
    return group != OptionGroup::product || product.takes(name);
  }
  [[nodiscard]] bool is_default(const Options& options) const;
};

// In the order in which they are to be set.
std::span<const Option> option_table();

OptionDescription description_of(const Option& option);

// A message with each option spelt as a keyword: "give --z-unit" becomes "give z_unit".
std::string with_keywords(std::string sentence);

// Throws UsageError for a value out of its limits, options that cannot go together, or one that is
// set though `scope` does not take it.
void validate(const Options& options, Scope scope);

// The values that decide a product's cells, or else its file, by their options' names.
std::map<std::string, std::string> cell_settings(const Options& options, const Product& product);
std::map<std::string, std::string> file_settings(const Options& options);

}  // namespace clino
