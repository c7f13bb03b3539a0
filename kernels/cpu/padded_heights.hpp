#pragma once

#include <memory>

#include "kernels/ray_tables.hpp"

namespace clino::cpu {

// The padded heights and summits of a window. See kernels/ray_tables.hpp.
template <class Height>
class PaddedHeights {
 public:
  // The cells that a loop over whole vectors may read past the window's right side.
  static constexpr Index overrun = 64;

  PaddedHeights(const Heights<Height>& heights, Reach reach, const HeightStep& step)
      : all_{-reach.columns, -reach.rows,
             round_up(heights.cells.width + 2 * reach.columns + overrun, 32) +
                 16,  // an odd number of cache lines
             heights.cells.height + 2 * reach.rows},
        cells_(std::make_unique_for_overwrite<Height[]>(all_.cells())) {
    const Rect stored = grown(whole(heights.cells.size()), heights.halo);
    const Height sign = upright(Height{1}, step);
    const Height nodata = heights.nodata;
    for (Index y = all_.y; y < all_.bottom(); ++y) {
      Height* const row = &cells_[offset_of(0, y)];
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

  [[nodiscard]] Index stride() const { return all_.width; }
  [[nodiscard]] const Height* at(Index x, Index y) const { return &cells_[offset_of(x, y)]; }

  // Must be called before summit_at() and highest().
  void find_summits() {
    summits_ = std::make_unique_for_overwrite<Height[]>(all_.cells());
    const auto raise = [width = all_.width](Height* to, const Height* from) {
      for (Index x = 0; x < width; ++x) to[x] = from[x] > to[x] ? from[x] : to[x];
    };
    std::vector<Height> columns(all_.width + 2 * summit_reach);
    std::vector<Height> highest(all_.width, -INFINITY);
    for (Index y = 0; y < all_.height; ++y) {
      std::ranges::fill(columns, -INFINITY);
      const Index end = std::min(y + summit_reach + 1, all_.height);
      for (Index row = std::max<Index>(y - summit_reach, 0); row < end; ++row)
        raise(&columns[summit_reach], &cells_[row * all_.width]);
      Height* const summits = &summits_[y * all_.width];
      std::copy_n(columns.data(), all_.width, summits);
      for (int shift = 1; shift <= 2 * summit_reach; ++shift) raise(summits, &columns[shift]);
      raise(highest.data(), summits);
    }
    highest_ = std::ranges::max(highest);
  }

  [[nodiscard]] const Height* summit_at(Index x, Index y) const {
    return summits_ ? &summits_[offset_of(x, y)] : nullptr;
  }
  [[nodiscard]] Height highest() const { return highest_; }

 private:
  [[nodiscard]] Index offset_of(Index x, Index y) const {
    return (y - all_.y) * all_.width + x - all_.x;
  }

  Rect all_;
  std::unique_ptr<Height[]> cells_;
  std::unique_ptr<Height[]> summits_;
  Height highest_ = 0;
};

}  // namespace clino::cpu
