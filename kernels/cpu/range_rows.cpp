#include "kernels/cpu/fit_rows.hpp"
#include "kernels/fits/range.hpp"

namespace clino::cpu {
namespace {

template <class Height>
class RangeFinder {
  using Ranges = std::vector<Range<Height>>;

 public:
  RangeFinder(const Heights<Height>& heights, const Stencil& stencil)
      : heights_(heights),
        windows_(stencil, heights),
        size_(heights.cells.size()),
        width_(size_.width + 2 * windows_.columns),
        stretch_(2 * windows_.rows + 1),
        upper_(std::min(stretch_, size_.height) * width_) {}

  void run(const UseFitRow& use) {
    FitRow row(size_.width);
    Ranges running;
    for (Index top = 0; top < size_.height; top += stretch_) {
      // Every window centred in this stretch contains the bottom row of the stretch's first window.
      // Ranges are accumulated upwards from that shared row, and then downwards from it.
      running.assign(width_, {});
      for (Index k = stretch_; k-- > 0;) {
        merge_row(top + k - windows_.rows, running);
        if (top + k < size_.height) std::ranges::copy(running, &upper_[k * width_]);
      }
      running.assign(width_, {});
      for (row.y = top; row.y < std::min(top + stretch_, size_.height); ++row.y) {
        merge_row(row.y + windows_.rows, running);
        Range<Height>* columns = &upper_[(row.y - top) * width_];
        merge(columns, running.data(), width_);
        along_row(columns, row);
        use(row);
      }
    }
  }

 private:
  // Merges others[x] into ranges[x]. `others` may point further along the same array.
  static void merge(Range<Height>* ranges, const Range<Height>* others, Index count) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (Index x = 0; x < count; ++x) ranges[x] = ranges[x].with(others[x]);
  }

  void merge_row(Index y, Ranges& running) const {
    const Rect line = intersection({-windows_.columns, y, width_, 1}, windows_.stored);
    if (line.empty()) return;
    const Height* cells = &heights_.cells.at(line.x, y);
    const Height nodata = heights_.nodata;
    const FitWindows windows = windows_;
    Range<Height>* ranges = &running[line.x + windows_.columns];
    for (Index x = 0; x < line.width; ++x)
      ranges[x] = ranges[x].with(Range<Height>::of(cells[x], nodata, windows));
  }

  void along_row(Range<Height>* ranges, FitRow& row) const {
    const Index columns = 2 * windows_.columns + 1;
    for (Index span = 1; span < columns;) {
      const Index step = std::min(span, columns - span);
      span += step;
      merge(ranges, ranges + step, width_ - span + 1);
    }
    const Height* centres = heights_.cells.row(row.y);
    for (Index x = 0; x < size_.width; ++x)
      row.terms[0][x] = ranges[x].term(is_valid(centres[x], heights_.nodata), windows_, x, row.y);
  }

  const Heights<Height>& heights_;
  FitWindows windows_;
  Size size_;
  Index width_;  // with the halo
  Index stretch_;
  // For each row of a stretch, the range of each column from the window's top to the shared row.
  Ranges upper_;
};

}  // namespace

void range_rows(const Task& task, const UseFitRow& use) {
  std::visit([&](const auto& heights) { RangeFinder(heights, task.stencil).run(use); },
             task.heights);
}

}  // namespace clino::cpu
