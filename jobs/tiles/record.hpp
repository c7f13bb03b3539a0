#pragma once

// The record in an output's metadata of how it was made, from which --resume tells whether to make
// it again. docs/internals.md gives the format.

#include "core/totals/totals.hpp"
#include "io/tiles/output_tile.hpp"
#include "io/tiles/tile_outputs.hpp"
#include "jobs/tiles/grids.hpp"

namespace clino {

inline constexpr const char* totals_key = "CLINO_TOTALS";

// Returns the output's record: a hash of the settings, and of the input tiles that supply the
// output and its halo.
std::string record_of(const ProductRequest& product, const TileGrid& grid,
                      const OutputTile& output);

// Whether an existing file, whose metadata is `found`, has the same record and so can be kept.
bool is_up_to_date(const Metadata& found, const std::string& record);

// Throws OutputError if the file holds another product, which --resume must not replace.
void refuse_another_product(const std::string& path, const Metadata& found, const Product& product);

// Returns the most bytes of metadata that a record and the totals take together.
Index record_bytes(const ProductRequest& main);

// Serialises a tile's totals, to be stored in its metadata under `totals_key`.
std::string totals_text(const Totals& totals);

// Parses the result of totals_text() and adds it to `totals`. Returns false if the text is
// malformed or incompatible with `totals`.
bool add_totals(const std::string& text, Totals& totals);

}  // namespace clino
