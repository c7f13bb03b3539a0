#pragma once

// What an output says of how it was made, so that --resume can tell whether to make it again.
// docs/scale.md gives the format.

#include "api/tiles/grids.hpp"
#include "core/totals/totals.hpp"
#include "io/tiles/output_tile.hpp"

namespace clino {

inline constexpr const char* record_key = "CLINO_MADE_FROM";
inline constexpr const char* totals_key = "CLINO_TOTALS";
inline constexpr const char* incomplete_key = "CLINO_INCOMPLETE";

struct Record {
  // Changes with the settings, and with the input tiles that the output and its halo come from.
  std::string made_from;

  // What version 0.1 wrote instead, if --crs named a file: it hashed the name, not the CRS.
  std::string by_crs_name;
};

Record record_of(const ProductRequest& product, const TileGrid& grid, const OutputTile& output);

// Whether the file at `path`, whose metadata is `found`, is what would be made again.
bool is_up_to_date(const std::string& path, const Metadata& found, const Record& record,
                   const Dem& dem);

// Throws OutputError if the file holds another product, which --resume must not replace.
void refuse_another_product(const std::string& path, const Metadata& found, const Product& product);

// The most that these two take together.
Index record_bytes(const ProductRequest& main);

std::string totals_text(const Totals& totals);

// False if they are not totals that could be added to these.
bool add_totals(const std::string& text, Totals& totals);

}  // namespace clino
