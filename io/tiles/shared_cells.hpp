#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "core/pipeline/block_cache.hpp"
#include "io/tiles/tile_set.hpp"

namespace clino {

class Mosaic;

// When a job takes tiles one by one, each tile also needs cells of its neighbours, and reading a
// single line of those would cost the decoding of whole blocks. This decides what the block cache
// keeps so that every block is decoded once, in whatever order the tiles come:
//
//   - When a tile reads itself, the cells that tiles still to come will need are kept.
//   - When a tile reads a neighbour that is still to come, the whole block is kept if there is
//   room.
//
// Areas are in the set's columns and rows, and heights have the tile's own type.
class SharedCells {
 public:
  using ReadFile = std::function<bool(const Rect& area, const HeightBuffer& cells)>;

  SharedCells(const Mosaic& mosaic, BlockCache& cache) : mosaic_(mosaic), cache_(cache) {}

  // A tile that is cut into several outputs is awaited, and finished, once for each.
  void await(const Tile& tile);
  void finish(const Tile& tile);

  // For the output that is made from the tile. Returns false if the cells are all void.
  bool read_own(const Tile& tile, const Rect& area, const HeightBuffer& cells,
                const ReadFile& read);

  // For any other output, which will ask for all of `wanted` in the end, a part at a time.
  void read_halo(const Tile& tile, const Rect& area, const Rect& wanted, const HeightBuffer& cells,
                 const ReadFile& read);

 private:
  [[nodiscard]] bool is_awaited(const Tile* tile);
  [[nodiscard]] std::vector<const Tile*> tiles_within_reach(const Rect& area) const;

  const Mosaic& mosaic_;
  BlockCache& cache_;
  std::mutex mutex_;
  std::multiset<const Tile*> awaited_;
};

}  // namespace clino
