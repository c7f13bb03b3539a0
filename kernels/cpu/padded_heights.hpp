#pragma once

#include <memory>

#include "core/pipeline/task.hpp"

namespace clino::cpu {

// A copy of a window's heights with all of its reach around it, so that a ray needs no test of
// bounds. Voids and cells beyond the raster are NaN, and a larger height is always higher ground.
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
    const Height sign = step.in_metres < 0 ? -1 : 1;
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

  // Must be called before highest_near().
  void find_summits() {
    tiles_across_ = ceil_div(all_.width, tile);
    summits_.assign(tiles_across_ * ceil_div(all_.height, tile), -INFINITY);
    std::vector<Height> columns(all_.width);
    for (Index top = 0; top < all_.height; top += tile) {
      std::ranges::fill(columns, -INFINITY);
      for (Index y = top; y < std::min(top + tile, all_.height); ++y) {
        const Height* const row = &cells_[y * all_.width];
        for (Index x = 0; x < all_.width; ++x)
          columns[x] = row[x] > columns[x] ? row[x] : columns[x];
      }
      for (Index x = 0; x < all_.width; ++x) {
        Height& summit = summits_[top / tile * tiles_across_ + x / tile];
        summit = std::max(summit, columns[x]);
      }
    }
    highest_ = std::ranges::max(summits_);
  }

  [[nodiscard]] Height highest() const { return highest_; }

  // Returns a height that no cell of `area` exceeds.
  [[nodiscard]] Height highest_near(const Rect& area) const {
    const Rect cells = intersection(area, all_).moved(-all_.x, -all_.y);
    Height highest = -INFINITY;
    for (Index row = cells.y / tile; row * tile < cells.bottom(); ++row) {
      for (Index column = cells.x / tile; column * tile < cells.right(); ++column)
        highest = std::max(highest, summits_[row * tiles_across_ + column]);
    }
    return highest;
  }

 private:
  static constexpr Index tile = 32;

  [[nodiscard]] Index offset_of(Index x, Index y) const {
    return (y - all_.y) * all_.width + x - all_.x;
  }

  Rect all_;
  std::unique_ptr<Height[]> cells_;
  std::vector<Height> summits_;  // the highest cell of each tile
  Index tiles_across_ = 0;
  Height highest_ = 0;
};

}  // namespace clino::cpu
