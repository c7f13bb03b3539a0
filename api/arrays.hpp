#pragma once

#include "clino/arrays.hpp"
#include "io/input/dem.hpp"

namespace clino {

struct Grid::State {
  Dem dem;  // with no source; its size is 0 if it fits any array
  std::vector<std::string> warnings;
};

// Where an array lies in its grid, if it is only a block of it. The view of its heights is then of
// the block alone, and the lines of its halo lie around that in memory.
struct Block {
  Index x = 0;
  Index y = 0;
  Halo halo;
};

Report derive_block(std::string_view product, const HeightView& heights, const ResultView& out,
                    const Grid& grid, const std::optional<Block>& block,
                    const ArrayOptions& options);

void derive_block_on_device(std::string_view product, const HeightView& heights,
                            const ResultView& out, const Grid& grid,
                            const std::optional<Block>& block, CUstream_st* stream,
                            const Stencil& stencil);

}  // namespace clino
