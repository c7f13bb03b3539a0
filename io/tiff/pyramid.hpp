#pragma once

#include <deque>

#include "clino/options.hpp"
#include "core/pipeline/backend.hpp"
#include "io/tiff/block_store.hpp"
#include "io/tiff/tiff_writer.hpp"

namespace clino {

// Collects the blocks of one band of a COG and builds its overviews. The file must hold the
// smallest overview first and the full raster last, which is the reverse of the order in which they
// are computed. The blocks therefore wait in scratch files, which also keeps memory use constant.
class Pyramid {
 public:
  Pyramid(BlockStore& store, const std::vector<Size>& sizes, const BlockRules& rules);

  // The sink for the full raster. It accepts windows in any order, from several threads at once.
  BlockSink& sink() { return levels_.front().sink; }

  // Builds each overview from the level before it. `gpu`, if not null, may encode the blocks.
  void make_overviews(int threads, Backend* gpu, const Progress& keep_going);

  [[nodiscard]] int levels() const { return static_cast<int>(levels_.size()); }

  // Appends the blocks of one level, which the writer must have chosen, as that band's.
  void write_level(int number, Index band, TiffWriter& writer, int threads,
                   const Progress& keep_going);

 private:
  class OverviewMaker;

  struct Level {
    Level(BlockStore& store, const BlockRules& level_rules);

    BlockRules rules;
    std::vector<BlockStore::Place> encoded;  // indexed by block
    std::vector<BlockStore::Place> reduced;
    BlockSink sink;
  };

  static bool assemble(Level& finer, const Rect& area, View<float> cells,
                       std::vector<float>& scratch);

  std::deque<Level> levels_;
};

}  // namespace clino
