#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "io/tiles/tile_set.hpp"

namespace clino {

// Blocks that were decoded for a neighbour's halo, kept until their own tile is read. Areas are in
// the set's columns and rows.
class EarlyBlocks {
 public:
  // It keeps blocks of these tiles alone, and only while they fit in `bytes`.
  void expect(const std::vector<const Tile*>& tiles, Index bytes);
  void forget(const Tile& tile);

  [[nodiscard]] bool expects(const Tile& tile);

  // Calls read(cells) for the block and keeps them, unless it has them or has no room. read()
  // returns false if they are void.
  void fill(const Tile& tile, const Rect& block,
            const std::function<bool(const HeightBuffer&)>& read);

  // Returns false unless one block has all the cells, which are floats unless the tile is wide. A
  // block that is taken whole is let go.
  bool take(const Tile& tile, const Rect& area, const HeightBuffer& cells);

 private:
  struct Block {
    Rect area;
    Index bytes;
    std::shared_ptr<std::byte[]> memory;
  };

  std::mutex mutex_;
  std::map<const Tile*, std::vector<Block>> by_tile_;
  Index free_bytes_ = 0;
};

}  // namespace clino
