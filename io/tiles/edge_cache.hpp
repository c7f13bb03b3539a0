#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "io/tiles/tile_set.hpp"

namespace clino {

// Lines of the tiles that were read lately, which their neighbours want as halos. Each would
// otherwise cost the decoding of a whole block. Areas are in the set's columns and rows.
class EdgeCache {
 public:
  static constexpr Index most_bytes = Index{12} << 20;

  explicit EdgeCache(Reach reach = {}) : reach_(reach) {}

  // Whether the area is as thin as a halo.
  [[nodiscard]] bool is_line(const Rect& area) const {
    return area.width <= reach_.columns || area.height <= reach_.rows;
  }

  // A part of a line, as far along as the tile's blocks that it touches, which costs no more to
  // read.
  [[nodiscard]] Rect lengthened(const Tile& tile, const Rect& line, const Rect& part) const;

  // Keeps all of a line, and of anything else what lies in the tile's first rows, or its first or
  // last columns.
  void keep(const Tile& tile, const Rect& area, const HeightBuffer& cells);

  // Fills those of a line's cells that were kept, and returns the bounds of the rest.
  Rect recall(const Tile& tile, const Rect& line, const HeightBuffer& cells);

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
