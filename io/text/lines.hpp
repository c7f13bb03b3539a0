#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clino/options.hpp"
#include "core/grid.hpp"

namespace clino {

// The most lines of title text that may come before the header.
inline constexpr int max_title_lines = 100;

// A cursor over the lines of a text. Copy it to look ahead.
class Lines {
 public:
  Lines(std::string_view text, const std::string& name, const Progress& keep_going)
      : rest_(text), name_(&name), keep_going_(&keep_going) {}

  // Moves to the next line that holds more than spaces, separators and quotes. Returns false at the
  // end of the text.
  bool next();

  // Like next(), but also skips comments.
  bool next_data();

  // Returns a cursor over the next lines, of about `bytes` in all, and moves past them. That cursor
  // reports no progress, so another thread may use it.
  Lines take(Index bytes);

  [[nodiscard]] bool is_comment() const;
  [[nodiscard]] std::string_view text() const { return line_; }
  [[nodiscard]] Index number() const { return number_; }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] Index bytes_left() const { return std::ssize(rest_); }
  [[nodiscard]] const Progress& keep_going() const { return *keep_going_; }

  // Throw InputError about the current line, a given line, or the file as a whole.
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

// The field delimiters, in the order in which they are tried. A space stands for any run of white
// space.
inline constexpr std::string_view delimiters = ";\t ,|";

// Returns the field without the spaces and the quotes around it.
std::string_view unquoted(std::string_view field);

// Splits `line` into `fields`, trimmed and unquoted. Spreadsheets pad rows with empty fields, so
// trailing empty fields are dropped while there are more than `keep` fields.
void split(std::string_view line, char delimiter, std::vector<std::string_view>& fields,
           std::size_t keep = 0);

// Formats a field for a message: quoted, shortened, and with only printable ASCII.
std::string shown(std::string_view field);

}  // namespace clino
