#pragma once

#include <memory>

#include "core/platform/pages.hpp"
#include "kernels/ray_tables.hpp"

namespace clino::cpu {

// The padded heights of a window, and their summits and peaks. See kernels/ray_tables.hpp. The
// loops are inlined so that they are compiled for their caller's instruction set.
template <class Height>
class PaddedHeights {
 public:
  // The cells that a loop over whole vectors may read past the window's right side.
  static constexpr Index overrun = 64;

  // A row is an odd number of cache lines long, so that a column does not crowd one set of a cache.
  PaddedHeights(Size window, Reach reach)
      : all_{-reach.columns, -reach.rows,
             round_up(window.width + 2 * reach.columns + overrun, 32) + 16,
             window.height + 2 * reach.rows} {}

  [[gnu::always_inline]] void fill(const Heights<Height>& heights, const HeightStep& step,
                                   Relief relief) {
    const Index count = all_.cells() * (1 + static_cast<int>(relief));
    cells_ = std::make_unique_for_overwrite<Height[]>(count);
    prefer_huge_pages(cells_.get(), count * sizeof(Height));
    pad(heights, step);
    if (relief >= Relief::summits)
      widen(plane(Relief::heights), plane(Relief::summits), summit_reach, 1);
    if (relief < Relief::peaks) return;
    widen(plane(Relief::summits), plane(Relief::peaks), peak_stages, stage_steps);
    const View<Height> peaks = plane(Relief::peaks);
    for (Index y = 0; y < peaks.height; y += stage_steps) {
      for (Index x = 0; x < peaks.width; x += stage_steps)
        highest_ = std::max(highest_, peaks.at(x, y));
    }
  }

  [[nodiscard]] Index stride() const { return all_.width; }
  [[nodiscard]] Index plane_cells() const { return all_.cells(); }
  [[nodiscard]] const Height* at(Index x, Index y) const {
    return &plane(Relief::heights).at(x - all_.x, y - all_.y);
  }
  [[nodiscard]] Height highest() const { return highest_; }  // known only with the peaks

 private:
  [[nodiscard]] View<Height> plane(Relief which) const {
    return dense_view(cells_.get() + static_cast<int>(which) * all_.cells(), all_.size());
  }

  [[gnu::always_inline]] void pad(const Heights<Height>& heights, const HeightStep& step) {
    const Rect stored = grown(whole(heights.cells.size()), heights.halo);
    const Height sign = upright(Height{1}, step);
    const Height nodata = heights.nodata;
    for (Index y = all_.y; y < all_.bottom(); ++y) {
      Height* const row = &plane(Relief::heights).at(-all_.x, y - all_.y);
      const bool is_stored = y >= stored.y && y < stored.bottom();
      std::fill(row + all_.x, row + (is_stored ? stored.x : all_.right()), not_a_number<Height>);
      if (!is_stored) continue;
      const Height* const from = heights.cells.row(y);
      for (Index x = stored.x; x < stored.right(); ++x) {
        const bool valid = (std::fabs(from[x]) <= Height{height_limit}) & (from[x] != nodata);
        row[x] = valid ? sign * from[x] : not_a_number<Height>;
      }
      std::fill(row + stored.right(), row + all_.right(), not_a_number<Height>);
    }
  }

  [[gnu::always_inline]] static void raise(Height* to, const Height* from, Index count) {
    for (Index x = 0; x < count; ++x) to[x] = from[x] > to[x] ? from[x] : to[x];
  }

  // Sets each cell to the highest of those up to `taps` times `spacing` away, each way. The cell on
  // an edge stands for any beyond it.
  [[gnu::always_inline]] static void widen(View<Height> from, View<Height> to, Index taps,
                                           Index spacing) {
    const Index margin = taps * spacing;
    std::vector<Height> columns(from.width + 2 * margin);
    for (Index y = 0; y < from.height; ++y) {
      std::ranges::fill(columns, -INFINITY);
      for (Index row = y - margin; row <= y + margin; row += spacing)
        raise(&columns[margin], from.row(std::clamp<Index>(row, 0, from.height - 1)), from.width);
      std::fill_n(columns.begin(), margin, columns[margin]);
      std::fill_n(columns.end() - margin, margin, columns[margin + from.width - 1]);
      std::copy_n(columns.data(), from.width, to.row(y));
      for (Index shift = spacing; shift <= 2 * margin; shift += spacing)
        raise(to.row(y), &columns[shift], from.width);
    }
  }

  Rect all_;
  std::unique_ptr<Height[]> cells_;  // the planes, one after another
  Height highest_ = -INFINITY;
};

}  // namespace clino::cpu
