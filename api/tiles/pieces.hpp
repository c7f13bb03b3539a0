#pragma once

#include "api/part.hpp"
#include "api/tiles/share.hpp"

namespace clino {

// Where a piece's file goes. `wanted.path` is the folder.
std::string path_of(const Piece& piece, const Wanted& wanted, const Mosaic& mosaic);

// Makes the pieces' files, small ones side by side, and adds their totals to the answers. A piece
// whose tile cannot be read is noted, and the rest go on. Fills in `tiles` and `threads`.
Outcome run_pieces(const Workshop& shop, Mosaic& mosaic, const std::vector<Piece>& pieces,
                   Unplaced unplaced);

// The same on a machine that has only the share. Running it twice does no harm.
Outcome run_share(Share share, Request request);

}  // namespace clino
