#pragma once

// What an output says of how it was made, so that --resume can tell whether to make it again.
// docs/scale.md gives the format.

#include "core/totals/totals.hpp"
#include "io/tiles/output_tile.hpp"
#include "io/tiles/tile_outputs.hpp"
#include "jobs/tiles/grids.hpp"

namespace clino {

inline constexpr const char* totals_key = "CLINO_TOTALS";

// It changes with the settings, and with the input tiles that the output and its halo come from.
std::string record_of(const ProductRequest& product, const TileGrid& grid,
                      const OutputTile& output);

// Whether the file whose metadata is `found` is what would be made again.
bool is_up_to_date(const Metadata& found, const std::string& record);

// Throws OutputError if the file holds another product, which --resume must not replace.
void refuse_another_product(const std::string& path, const Metadata& found, const Product& product);

// The most that these two take together.
Index record_bytes(const ProductRequest& main);

std::string totals_text(const Totals& totals);

// False if they are not totals that could be added to these.
bool add_totals(const std::string& text, Totals& totals);

}  // namespace clino
