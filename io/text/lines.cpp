#include "io/text/lines.hpp"

#include "clino/errors.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

// It searches a piece at a time, so that a file with only one kind of line end is not searched to
// its end for the other kind on every line.
std::size_t end_of_line(std::string_view text) {
  constexpr std::size_t step = 1024;
  for (std::size_t at = 0; at < text.size(); at += step) {
    const std::string_view piece = text.substr(at, step);
    const std::size_t feed = piece.find('\n');
    const std::size_t end = std::min(feed, piece.substr(0, feed).find('\r'));
    if (end != std::string_view::npos) return at + end;
  }
  return text.size();
}

}  // namespace

bool Lines::next() {
  while (!rest_.empty()) {
    line_ = rest_.substr(0, end_of_line(rest_));
    rest_.remove_prefix(line_.size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++number_;
    unreported_ += line_.size() + 1;
    if (unreported_ > std::size_t{1} << 20) {
      unreported_ = 0;
      report(*keep_going_, 0);
    }
    if (line_.find_first_not_of(" \t;,|\"") != std::string_view::npos) return true;
  }
  return false;
}

Lines Lines::take(Index bytes) {
  static const Progress unreported;
  Lines taken = *this;
  taken.keep_going_ = &unreported;
  while (taken.bytes_left() - bytes_left() < bytes && next()) {
  }
  taken.rest_.remove_suffix(rest_.size());
  return taken;
}

// A comment starts with '#', but so do some spreadsheet cells: #N/A, #DIV/0!, and #### for a column
// that is too narrow.
bool Lines::is_comment() const {
  const std::string_view line = trimmed(line_);
  if (!line.starts_with('#')) return false;
  const std::size_t word = line.find_first_not_of('#');
  if (word == std::string_view::npos) return true;
  if (word > 2 && contains(",;\t", line.substr(word, 1))) return false;
  return line[1] < 'A' || line[1] > 'Z' ||
         line.substr(0, 8).find_first_of("/!?") == std::string_view::npos;
}

bool Lines::next_data() {
  while (next()) {
    if (!is_comment()) return true;
  }
  return false;
}

void Lines::fail_at(Index line, const std::string& problem) const {
  throw InputError(fmt::format("{}, line {}: {}.", *name_, line, problem));
}

void Lines::fail_file(const std::string& problem) const {
  throw InputError(fmt::format("{} {}.", *name_, problem));
}

std::string_view unquoted(std::string_view field) {
  field = trimmed(field);
  const bool in_quotes = field.size() >= 2 && field.front() == field.back() &&
                         (field.front() == '"' || field.front() == '\'');
  return in_quotes ? trimmed(field.substr(1, field.size() - 2)) : field;
}

void split(std::string_view line, char delimiter, std::vector<std::string_view>& fields,
           std::size_t keep) {
  fields.clear();
  const bool by_blanks = delimiter == ' ';
  std::size_t start = 0;
  bool in_quotes = false;
  for (std::size_t k = 0; k <= line.size(); ++k) {
    if (k < line.size()) {
      in_quotes ^= line[k] == '"';
      if (in_quotes || !(by_blanks ? is_blank(line[k]) : line[k] == delimiter)) continue;
    }
    if (!by_blanks || k > start) fields.push_back(unquoted(line.substr(start, k - start)));
    start = k + 1;
  }
  while (fields.size() > keep && fields.back().empty()) fields.pop_back();
}

std::string shown(std::string_view field) {
  constexpr std::size_t longest = 30;
  std::string text(field.substr(0, longest));
  std::replace_if(text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return fmt::format("\"{}{}\"", text, field.size() > longest ? "..." : "");
}

}  // namespace clino
