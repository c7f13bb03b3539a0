#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "core/pipeline/block_cache.hpp"
#include "io/tiles/tile_set.hpp"

namespace clino {

class Mosaic;

// When a job processes tiles one by one, each tile also needs a halo of cells from its neighbours.
// Reading even one line of a neighbour means decoding whole blocks. This class decides what the
// block cache keeps so that every block is decoded once, in whatever order the tiles come:
//
//   - When a tile's own cells are read, the cells that pending tiles will need are kept.
//   - When a halo is read from a pending neighbour, the whole block is kept if there is room.
//
// Areas are in the set's columns and rows. Heights have the tile's own type, float or double.
class SharedCells {
 public:
  using ReadFile = std::function<bool(const Rect& area, const HeightBuffer& cells)>;

  SharedCells(const Mosaic& mosaic, BlockCache& cache) : mosaic_(mosaic), cache_(cache) {}

  // await() marks a tile as pending. finish() ends that, and drops the cached cells that no pending
  // tile needs. For a tile that is cut into several outputs, call both once for each output.
  void await(const Tile& tile);
  void finish(const Tile& tile);

  // Reads cells of `tile` for an output that is made from that tile. Returns false if the cells are
  // all void.
  bool read_own(const Tile& tile, const Rect& area, const HeightBuffer& cells,
                const ReadFile& read);

  // Reads cells of `tile` as the halo of an output. `wanted` is the whole region that the output
  // will eventually ask for, one `area` at a time.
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
