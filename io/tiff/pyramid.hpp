#pragma once

#include <deque>

#include "clino/options.hpp"
#include "core/pipeline/backend.hpp"
#include "io/tiff/block_store.hpp"
#include "io/tiff/tiff_writer.hpp"

namespace clino {

// Gathers the blocks of a COG. Its smallest overview must come first in the file and its full
// raster last, the reverse of the order in which they are known, so they wait in scratch files.
// That also keeps memory flat.
class Pyramid {
 public:
  Pyramid(const StagedFile& staged, const std::vector<Size>& sizes, const BlockRules& rules);

  // Takes the full raster, in any order and from several threads at once.
  BlockSink& sink() { return levels_.front().sink; }

  // `gpu` may be null.
  void make_overviews(int threads, Backend* gpu, const Progress& keep_going);
  void write_to(TiffWriter& writer, int threads, const Progress& keep_going);

 private:
  class OverviewMaker;

  struct Level {
    Level(BlockStore& store, const BlockRules& level_rules);

    BlockRules rules;
    std::vector<BlockStore::Place> encoded;  // by block
    std::vector<BlockStore::Place> reduced;
    BlockSink sink;
  };

  static bool assemble(Level& finer, const Rect& area, View<float> cells,
                       std::vector<float>& scratch);

  BlockStore store_;
  std::deque<Level> levels_;
};

}  // namespace clino
