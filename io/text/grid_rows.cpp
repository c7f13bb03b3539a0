#include "io/text/grid_rows.hpp"

#include <mutex>

#include "clino/errors.hpp"
#include "core/parallel.hpp"
#include "core/platform/pages.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "io/text/numbers.hpp"

namespace clino {
namespace {

struct ParsedLine {
  Index number;
  Index values;
};

// A run of whole lines, which one thread parses.
struct Piece {
  std::vector<double> cells;
  std::vector<ParsedLine> lines;
  std::exception_ptr error;
  Index first_cell = 0;  // known only once every earlier piece is parsed
};

Piece parsed_piece(Lines lines, Index columns, Punctuation punctuation) {
  const auto [delimiter, mark] = punctuation;
  Piece piece;
  piece.cells.reserve(lines.bytes_left() / 4);
  std::vector<std::string_view> fields;
  try {
    while (lines.next_data()) {
      const Index before = std::ssize(piece.cells);
      if (delimiter != ' ' || mark != '.' || !add_plain_numbers(lines.text(), piece.cells)) {
        split(lines.text(), delimiter, fields, columns);
        if (std::ssize(fields) != columns) split(lines.text(), delimiter, fields);
        for (const std::string_view field : fields)
          piece.cells.push_back(require_number(lines, field, mark));
      }
      piece.lines.push_back({lines.number(), std::ssize(piece.cells) - before});
    }
  } catch (const InputError&) {
    piece.error = std::current_exception();
  }
  return piece;
}

// Counts a grid's values, line by line.
class ValueCount {
 public:
  explicit ValueCount(Size size) : size_(size) {}

  [[nodiscard]] Index values() const { return values_; }

  void add(const ParsedLine& line) {
    ++lines_;
    values_ += line.values;
    if (line.values == size_.width) {
      ++full_lines_;
    } else if (!first_odd_line_) {
      first_odd_line_ = line;
    }
    if (!first_surplus_line_ && values_ > size_.cells()) first_surplus_line_ = line.number;
  }

  // The format lets a row run over several lines, so line lengths are checked only if each line is
  // evidently one row. In that case, a line that is too long and a line that is too short are an
  // error even though the total is right.
  void require_whole_grid(const Lines& at_end) const {
    const bool total_is_right = values_ == size_.cells();
    if (first_odd_line_ &&
        (lines_ == size_.height || (!total_is_right && 2 * full_lines_ > lines_))) {
      at_end.fail_at(first_odd_line_->number, fmt::format("there are {} values, but ncols is {}",
                                                          first_odd_line_->values, size_.width));
    }
    if (total_is_right) return;
    at_end.fail_at(first_surplus_line_.value_or(at_end.number()),
                   fmt::format("the file has {} values, but its {} columns and {} rows call for {}",
                               values_, size_.width, size_.height, size_.cells()));
  }

 private:
  Size size_;
  Index values_ = 0;
  Index lines_ = 0;
  Index full_lines_ = 0;
  std::optional<ParsedLine> first_odd_line_;
  std::optional<Index> first_surplus_line_;
};

}  // namespace

std::span<double> parse_grid_rows(Lines lines, Size size, Punctuation punctuation,
                                  const CellStore& store, int threads) {
  // A value takes at least its delimiter's byte. A shorter text is parsed only to report its error.
  const std::span<double> cells =
      size.cells() <= lines.bytes_left() + 1 ? store(size) : std::span<double>();
  constexpr Index piece_bytes = Index{1} << 18;  // so that its cells are still in the CPU's cache
  const char* undiscarded = lines.rest().data();
  std::vector<Lines> texts;
  while (lines.bytes_left() > 0) texts.push_back(lines.take(piece_bytes));

  std::mutex mutex;
  std::vector<std::optional<Piece>> waiting(texts.size());
  auto next = waiting.begin();
  ValueCount count(size);
  // Takes a parsed piece, and returns the pieces whose place in the grid is now known.
  const auto placed_after = [&](Index number, Piece parsed) {
    const std::scoped_lock lock(mutex);
    waiting[number] = std::move(parsed);
    std::vector<Piece> placed;
    for (; next != waiting.end() && next->has_value(); ++next) {
      Piece& piece = next->value();
      if (piece.error) std::rethrow_exception(piece.error);
      piece.first_cell = count.values();
      for (const ParsedLine& line : piece.lines) count.add(line);
      if (count.values() <= std::ssize(cells)) placed.push_back(std::move(piece));
      next->reset();
      // The cells reuse the text's pages, which halves the memory and saves Linux fetching new
      // ones.
      const std::string_view text = texts[next - waiting.begin()].rest();
      undiscarded = discard_pages(undiscarded, text.data() + text.size());
    }
    return placed;
  };
  const auto parse = [&](Index k, const Progress& /*keep_going*/) {
    for (const Piece& piece : placed_after(k, parsed_piece(texts[k], size.width, punctuation)))
      std::ranges::copy(piece.cells, cells.begin() + piece.first_cell);
  };
  for_each_item(
      std::ssize(texts), threads, [&]() -> Worker { return parse; },
      as_opening_step(lines.keep_going()));
  count.require_whole_grid(lines);
  return cells;
}

}  // namespace clino
