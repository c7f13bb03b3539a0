#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clino/options.hpp"
#include "core/grid.hpp"

namespace clino {

// How far down a title may push the header.
inline constexpr int max_title_lines = 100;

// A position in a text. Copy it to look ahead.
class Lines {
 public:
  Lines(std::string_view text, const std::string& name, const Progress& keep_going)
      : rest_(text), name_(&name), keep_going_(&keep_going) {}

  // Moves to the next line that holds more than spaces, separators and quotes. False at the end.
  bool next();

  // As next(), past comments too.
  bool next_data();

  [[nodiscard]] bool is_comment() const;
  [[nodiscard]] std::string_view text() const { return line_; }
  [[nodiscard]] Index number() const { return number_; }

  // These throw InputError.
  [[noreturn]] void fail(const std::string& problem) const { fail_at(number_, problem); }
  [[noreturn]] void fail_at(Index line, const std::string& problem) const;
  [[noreturn]] void fail_file(const std::string& problem) const;

 private:
  std::string_view rest_;
  std::string_view line_;
  Index number_ = 0;
  std::size_t unreported_ = 0;
  const std::string* name_;
  const Progress* keep_going_;
};

// In the order in which they are tried. A space stands for any run of white space.
inline constexpr std::string_view delimiters = ";\t ,|";

// Replaces `fields` with the line's, trimmed and unquoted. Spreadsheets pad rows with empty
// fields, so those at the end are dropped, down to `keep` fields.
void split(std::string_view line, char delimiter, std::vector<std::string_view>& fields,
           std::size_t keep = 0);

// A field as it may be shown in a message.
std::string shown(std::string_view field);

}  // namespace clino
