#include "io/text/ascii_grid.hpp"

#include <cmath>
#include <limits>
#include <map>

#include "core/text.hpp"
#include "io/text/grid_rows.hpp"
#include "io/text/numbers.hpp"

namespace clino {
namespace {

struct HeaderLine {
  std::string key;
  std::string_view value;
};

std::optional<HeaderLine> as_header_line(std::string_view line) {
  constexpr std::string_view padding = " \t;,|:=\"'";
  const auto skip_padding = [&] {
    line.remove_prefix(std::min(line.find_first_not_of(padding), line.size()));
  };
  skip_padding();
  const std::string word =
      lowercase(line.substr(0, std::min<std::size_t>(line.find_first_of(padding), 20)));
  line.remove_prefix(word.size());
  skip_padding();
  line = line.substr(0, line.find_last_not_of(padding) + 1);

  static const std::map<std::string, std::string> synonyms{
      {"cols", "ncols"},          {"rows", "nrows"},          {"west", "xllcorner"},
      {"south", "yllcorner"},     {"xllcentre", "xllcenter"}, {"yllcentre", "yllcenter"},
      {"nodata_value", "nodata"}, {"null", "nodata"}};
  const auto synonym = synonyms.find(word);
  const std::string& key = synonym != synonyms.end() ? synonym->second : word;
  if (!is_one_of(key, {"ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter",
                       "cellsize", "dx", "dy", "nodata", "east", "north", "type", "multiplier"})) {
    return std::nullopt;
  }
  // "null" can also start a row of cells, and "North slope" a title.
  const bool one_word = line.find_first_of(" \t;") == std::string_view::npos;
  const bool could_be_prose =
      is_one_of(word, {"null", "nodata", "north", "south", "east", "west", "rows", "cols"});
  if (could_be_prose && !(one_word && looks_numeric(line))) return std::nullopt;
  if (key == "type" && !is_one_of(line, {"int", "float", "double"})) return std::nullopt;
  return HeaderLine{key, line};
}

class Header {
 public:
  // Leaves `lines` on the header's last line.
  explicit Header(Lines& lines) : lines_(lines) {
    for (Lines ahead = lines; ahead.next_data();) {
      const auto line = as_header_line(ahead.text());
      if (!line && !entries_.empty()) break;
      lines = ahead;
      if (line && !entries_.emplace(line->key, Entry{line->value, ahead.number()}).second) {
        ahead.fail(fmt::format("{} is given twice", line->key));
      }
    }
  }

  // Reads a count of rows or columns. "1,201" means 1201 whatever decimal mark the cells use.
  [[nodiscard]] Index count(const std::string& key) const {
    if (!entries_.contains(key)) lines_.fail_file(fmt::format("has no {} in its header", key));
    const auto& [text, line] = entries_.at(key);
    for (const char mark : {'.', ','}) {
      const double value = parse_number(text, mark).value_or(0);
      if (value >= 1 && value <= std::numeric_limits<int>::max() && value == std::floor(value)) {
        return static_cast<Index>(value);
      }
    }
    lines_.fail_at(line,
                   fmt::format("{} must be a whole number above 0, not {}", key, shown(text)));
  }

  // Reads a number, or returns nullopt if the key is absent. `mark`, the cells' decimal mark, is
  // tried first. The other mark is tried too, because whole-number cells do not reveal theirs.
  [[nodiscard]] std::optional<double> number(const std::string& key, char mark) const {
    const auto entry = entries_.find(key);
    if (entry == entries_.end()) return std::nullopt;
    const auto& [text, line] = entry->second;
    auto value = parse_number(text, mark);
    if (!value) value = parse_number(text, mark == '.' ? ',' : '.');
    if (!value || (std::isnan(*value) && key != "nodata")) {
      lines_.fail_at(line, fmt::format("{} must be a number, not {}", key, shown(text)));
    }
    return value;
  }

  [[nodiscard]] std::optional<GeoTransform> transform(Size size, char mark) const {
    const auto axis = [&](const std::string& letter, const char* far_side, Index cells) {
      const auto corner = number(letter + "llcorner", mark);
      const auto centre = number(letter + "llcenter", mark);
      auto step = number("d" + letter, mark);
      if (!step) step = number("cellsize", mark);
      if (const auto far = number(far_side, mark); !step && far && corner) {
        step = (*far - *corner) / static_cast<double>(cells);
      }
      if (!step) return std::pair{0.0, 0.0};
      if (*step <= 0) lines_.fail_file("has a cell size that is not above 0");
      if (!corner && !centre)
        lines_.fail_file(fmt::format("has no {}llcorner in its header", letter));
      return std::pair{corner ? *corner : *centre - *step / 2, *step};
    };
    const auto [west, width] = axis("x", "east", size.width);
    const auto [south, height] = axis("y", "north", size.height);
    if (width == 0 || height == 0) return std::nullopt;
    return GeoTransform{west, width,  0, south + height * static_cast<double>(size.height),
                        0,    -height};
  }

 private:
  struct Entry {
    std::string_view text;
    Index line;
  };
  const Lines& lines_;
  std::map<std::string, Entry> entries_;
};

// Picks the delimiter that splits the first data line into exactly one row of numbers or, failing
// that, into the most numbers.
char find_delimiter(Lines lines, Index columns) {
  char best = ' ';
  Index best_score = 0;
  std::vector<std::string_view> fields;
  if (!lines.next_data()) return best;
  for (const char delimiter : delimiters) {
    split(lines.text(), delimiter, fields, columns);
    const Index numbers = std::count_if(fields.begin(), fields.end(), looks_numeric);
    const Index empty = std::count(fields.begin(), fields.end(), "");
    if (numbers + empty == columns && std::ssize(fields) == columns) return delimiter;
    const Index score = numbers + empty == std::ssize(fields) ? 2 * numbers : numbers;
    if (score > best_score) std::tie(best, best_score) = std::pair{delimiter, score};
  }
  return best;
}

}  // namespace

bool has_grid_header(Lines lines) {
  for (int k = 0; k < max_title_lines && lines.next_data(); ++k) {
    const auto line = as_header_line(lines.text());
    if (line && is_one_of(line->key, {"ncols", "nrows"})) return true;
  }
  return false;
}

TextGrid parse_ascii_grid(Lines lines, const CellStore& store, int threads) {
  const Header header(lines);
  TextGrid grid;
  grid.size = {header.count("ncols"), header.count("nrows")};
  const char delimiter = find_delimiter(lines, grid.size.width);
  const char mark = find_decimal_mark(lines, delimiter);
  grid.transform = header.transform(grid.size, mark);
  grid.nodata = header.number("nodata", mark);
  grid.cells = parse_grid_rows(lines, grid.size, {delimiter, mark}, store, threads);
  if (const auto multiplier = header.number("multiplier", mark)) {
    for (double& cell : grid.cells) cell = cell == grid.nodata ? NAN : cell * *multiplier;
    grid.nodata.reset();
  }
  return grid;
}

}  // namespace clino
