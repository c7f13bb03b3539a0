#pragma once

// How a job's results are stored, by their kind and by --type, --scale, --nodata and --precision.

#include "core/pipeline/blocks.hpp"
#include "core/product.hpp"

namespace clino {

// These throw UsageError. A hillshade that comes by --also stays a Byte, whatever the others are.
CellFormat main_cells(const Product& product, bool classes, const OutputOptions& options);
CellFormat other_cells(const Product& product, const OutputOptions& options);

}  // namespace clino
