#pragma once

#include "api/request.hpp"

namespace clino {

std::string unit_of(const Product& product, const Stencil& stencil, const Dem& dem);

// The options as they turned out for one product's file: with what the DEM settled, and without
// what was meant for another.
Options options_used(const ProductRequest& product, Options options, const Dem& dem);

// What a file says of itself from the start: all the settings that decide its cells.
Description describe(const ProductRequest& product, const Options& options, const Dem& dem,
                     const Georeference& place);

}  // namespace clino
