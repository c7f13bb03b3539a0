#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "io/tiles/tile_set.hpp"

namespace clino {

// The last rows and the last columns of the tiles that were read lately. The tiles below and to the
// right want them as halos, and would otherwise decode a whole line of blocks for each.
class FarEdges {
 public:
  static constexpr Index most_bytes = Index{4} << 20;

  explicit FarEdges(Reach reach = {}) : reach_(reach) {}

  // Notes whatever part of them is among these cells. Areas are in the set's columns and rows.
  void keep(const Tile& tile, const Rect& area, const HeightBuffer& cells);

  // Fills the cells and returns true if all of them were kept.
  bool recall(const Tile& tile, const Rect& area, const HeightBuffer& cells);

 private:
  struct Stretch {
    Rect area;
    std::vector<double> heights;

    [[nodiscard]] Index bytes() const;
  };
  using Stretches = std::multimap<const Tile*, Stretch>;

  Reach reach_;
  std::mutex mutex_;
  Stretches stretches_;
  std::deque<Stretches::iterator> oldest_first_;
  Index bytes_ = 0;
};

}  // namespace clino
