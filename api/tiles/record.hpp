#pragma once

// What an output says of how it was made, so that --resume can tell whether to make it again.
// docs/scale.md gives the format.

#include "api/part.hpp"
#include "io/tiles/piece_source.hpp"

namespace clino {

inline constexpr const char* record_key = "CLINO_MADE_FROM";
inline constexpr const char* totals_key = "CLINO_TOTALS";
inline constexpr const char* incomplete_key = "CLINO_INCOMPLETE";

// Changes with the settings, and with the piece's tile and its neighbours.
std::string record_of(const Wanted& wanted, const Workshop& shop, const Mosaic& mosaic,
                      const Piece& piece);

// The most that these two take together.
Index record_bytes(const Wanted& main);

std::string totals_text(const Ledger& ledger);

// False if they are not totals that this ledger could have.
bool add_totals(const std::string& text, Ledger& ledger);

}  // namespace clino
