#pragma once

// Chooses how results are stored, from the product and --type, --scale, --nodata and --precision.

#include "core/pipeline/blocks.hpp"
#include "core/product.hpp"

namespace clino {

// Return the cell format for the main product and for an --also product. An --also hillshade is
// always stored as Byte, whatever the other outputs are. Both throw UsageError if the options do
// not suit the product.
CellFormat main_cell_format(const Product& product, bool classes, const OutputOptions& options);
CellFormat also_cell_format(const Product& product, const OutputOptions& options);

// For a band of a stack, all of whose bands are Float32.
CellFormat band_cell_format(const Product& product, const OutputOptions& options);

}  // namespace clino
