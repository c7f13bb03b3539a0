// Least-squares fits by sliding sums. The moments of each column are updated from row to row.
// Within a row, the moments of the window are updated from those column moments, from left to
// right.

#include <bit>
#include <utility>

#include "kernels/cpu/fit_rows.hpp"
#include "kernels/fits/least_squares.hpp"

namespace clino::cpu {
namespace {

using Word = std::uint64_t;

// One level of FixedPoint.
struct Level {
  double limit;
  double per_step;

  // Adding 1.5 * 2^52 leaves the nearest integer in the low bits, and can be vectorised.
  [[nodiscard]] Word integer(double height) const {
    constexpr double shift = 0x1.8p52;
    return std::bit_cast<Word>(height * per_step + shift) - std::bit_cast<Word>(shift);
  }
};

// A row of fixed-point heights, wide enough for every window along it. Lacking cells have height 0.
struct IntegerRow {
  explicit IntegerRow(Index width) : heights(width), lacking(width) {}

  std::vector<Word> heights;
  std::vector<Word> lacking;
  bool lacks_any = false;  // if false, `lacking` is all 0
};

// The ColumnMoments of every column, stored as a structure of arrays: one array for each moment.
template <class Column>
class Columns {
 public:
  explicit Columns(Index width) : width_(width), words_(Column::count * width) {}

  [[nodiscard]] Column at(Index x) const {
    Column column{};
    for (int k = 0; k < Column::count; ++k) column.all[k] = words_[k * width_ + x];
    return column;
  }

  void slide_down(const Word* entering, const Word* leaving, std::uint32_t reach) {
    const Index width = width_;
    Word* words = words_.data();
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (Index x = 0; x < width; ++x) {
      Column column{};
      for (int k = 0; k < Column::count; ++k) column.all[k] = words[k * width + x];
      column.slide_down(entering[x], leaving[x], reach);
      for (int k = 0; k < Column::count; ++k) words[k * width + x] = column.all[k];
    }
  }

 private:
  Index width_;
  std::vector<Word> words_;
};

// Converts rows of heights to fixed point. No other class here depends on the heights' type.
class Reader {
 public:
  Reader(const AnyHeights& heights, const FitWindows& windows)
      : heights_(heights),
        windows_(windows),
        columns_(intersection(grown(whole(size()), Reach{windows.columns, windows.rows}),
                              windows.stored)) {}

  [[nodiscard]] Size size() const {
    return std::visit([](const auto& heights) { return heights.cells.size(); }, heights_);
  }

  // Reads row y at the given level. If a height is too large for that level, the level that it
  // needs is recorded as a bit in `levels_met`.
  void read(Index y, const FixedPoint& fixed, int level, IntegerRow& row) {
    const Index first = columns_.x + windows_.columns;
    const Index count = windows_.has_row(y) ? columns_.width : 0;
    const Level own{fixed.limit(level), 1 / fixed.resolution(level)};
    std::visit(
        [&]<class Height>(const Heights<Height>& heights) {
          const Height* cells = count > 0 ? &heights.cells.at(columns_.x, y) : nullptr;
          const bool whole = convert(cells, count, heights.nodata, own, &row.heights[first]) &&
                             count == std::ssize(row.heights);
          if (whole && !std::exchange(row.lacks_any, false)) return;
          std::ranges::fill(row.lacking, whole ? 0 : 1);
          if (whole) return;
          row.lacks_any = true;
          if (count == 0) std::ranges::fill(row.heights, 0);
          for (Index x = 0; x < count; ++x) {
            if (!is_valid(cells[x], heights.nodata)) {
              row.heights[first + x] = 0;
            } else if (std::abs(cells[x]) < own.limit) {
              row.lacking[first + x] = 0;
            } else {
              row.heights[first + x] = 0;
              row.lacking[first + x] = LeastSquares<Fit::mean, Word>::too_large;
              levels_met |= Word{1} << fixed.level_of(cells[x]);
            }
          }
        },
        heights_);
  }

  Word levels_met = 0;

 private:
  // Converts `count` heights to integers. Returns false if any is a void or too large for the
  // level.
  template <class Height>
  static bool convert(const Height* cells, Index count, Height nodata, Level level, Word* into) {
    const auto limit = static_cast<Height>(std::min<double>(level.limit, height_limit));
    int unfit = 0;
    for (Index x = 0; x < count; ++x)
      unfit |=
          static_cast<int>(!(std::abs(cells[x]) < limit)) | static_cast<int>(cells[x] == nodata);
    for (Index x = 0; x < count; ++x) into[x] = level.integer(cells[x]);
    return unfit == 0;
  }

  const AnyHeights& heights_;
  FitWindows windows_;
  Rect columns_;  // the columns that are both stored and within reach of a window
};

template <Fit How>
class SlidingFit {
  using Solver = LeastSquares<How, Word>;
  using HeightMoments = typename Solver::HeightMoments;
  using LackingMoments = typename Solver::LackingMoments;

 public:
  SlidingFit(Reader& reader, const Solver& solver, const FixedPoint& fixed, int level)
      : reader_(reader),
        solver_(solver),
        windows_(solver.windows()),
        fixed_(fixed),
        level_(level),
        size_(reader.size()),
        width_(size_.width + 2 * windows_.columns) {}

  void run(const UseFitRow& use) {
    FitRow row(size_.width);
    for (row.y = -2 * windows_.rows; row.y < size_.height; ++row.y) {
      slide_down_to(row.y);
      if (row.y < 0) continue;
      if (rows_lacking_ > 0 || How == Fit::mean) reader_.read(row.y, fixed_, level_, centres_);
      rows_lacking_ > 0 ? slide_along<true>(row) : slide_along<false>(row);
      row.partial = reader_.levels_met != 0;
      use(row);
    }
  }

 private:
  void slide_down_to(Index y) {
    reader_.read(y + windows_.rows, fixed_, level_, entering_);
    if (y > 0) reader_.read(y - windows_.rows - 1, fixed_, level_, leaving_);
    heights_.slide_down(entering_.heights.data(), leaving_.heights.data(), windows_.rows);
    rows_lacking_ += entering_.lacks_any ? 1 : 0;
    if (rows_lacking_ > 0)
      lacking_.slide_down(entering_.lacking.data(), leaving_.lacking.data(), windows_.rows);
    rows_lacking_ -= leaving_.lacks_any ? 1 : 0;
  }

  template <bool MayLack>
  void slide_along(FitRow& row) const {
    const Solver solver = solver_;  // a local copy need not be reloaded after each store
    const int reach = windows_.columns;
    const auto resolution = static_cast<float>(fixed_.resolution(level_));
    HeightMoments heights{};
    LackingMoments lacking{};
    for (Index x = 0; x < 2 * reach; ++x) {
      heights.slide_right(heights_.at(x), {}, reach);
      if (MayLack) lacking.slide_right(lacking_.at(x), {}, reach);
    }
    typename HeightMoments::Column last_heights{};
    typename LackingMoments::Column last_lacking{};
    for (Index x = 0; x < size_.width; ++x) {
      heights.slide_right(heights_.at(x + 2 * reach), last_heights, reach);
      last_heights = heights_.at(x);
      const Word centre = centres_.heights[x + reach];
      Terms<How> terms{};
      if constexpr (MayLack) {
        const auto entering = lacking_.at(x + 2 * reach);
        if ((lacking.of(0, 0) | entering.all[0]) != 0)
          lacking.slide_right(entering, last_lacking, reach);
        last_lacking = lacking_.at(x);
        terms = solver.solve_any(heights, lacking, centre, centres_.lacking[x + reach] == 0, x,
                                 row.y, resolution);
      } else {
        terms = solver.solve_complete(heights, centre, resolution);
      }
      for (int k = 0; k < Terms<How>::count; ++k) row.terms[k][x] = terms.of[k];
    }
  }

  Reader& reader_;
  const Solver& solver_;
  const FitWindows& windows_;
  const FixedPoint& fixed_;
  int level_;
  Size size_;
  Index width_;  // with the halo

  IntegerRow entering_{width_};
  IntegerRow leaving_{width_};
  IntegerRow centres_{width_};
  Columns<typename HeightMoments::Column> heights_{width_};
  Columns<typename LackingMoments::Column> lacking_{width_};
  int rows_lacking_ = 0;  // how many of the rows that the windows span have lacking cells
};

// Level 0 is nearly always enough. If the first pass meets larger heights, the fit is repeated for
// each level from the coarsest down to 0, and each pass overwrites the windows that fit its level.
template <Fit How>
void fit_all_levels(const Task& task, const UseFitRow& use) {
  const FitWindows windows = std::visit(
      [&](const auto& heights) { return FitWindows(task.stencil, heights); }, task.heights);
  const LeastSquares<How, Word> solver(windows);
  const FixedPoint fixed(How, reach_of(task.stencil), task.step);
  Reader reader(task.heights, windows);
  SlidingFit<How>(reader, solver, fixed, 0).run(use);
  for (Word left = reader.levels_met == 0 ? 0 : reader.levels_met | 1; left != 0;) {
    const int level = std::bit_width(left) - 1;
    SlidingFit<How>(reader, solver, fixed, level).run(use);
    left ^= Word{1} << level;
  }
}

}  // namespace

void least_squares_rows(const Task& task, Fit fit, const UseFitRow& use) {
  if (fit == Fit::plane) fit_all_levels<Fit::plane>(task, use);
  if (fit == Fit::quadratic) fit_all_levels<Fit::quadratic>(task, use);
  if (fit == Fit::mean) fit_all_levels<Fit::mean>(task, use);
}

}  // namespace clino::cpu
