#pragma once

#include "jobs/request.hpp"

namespace clino {

// The span that --over came to, at the centre of the job's area.
inline constexpr const char* over_width_key = "CLINO_OVER_WIDTH_M";
inline constexpr const char* over_height_key = "CLINO_OVER_HEIGHT_M";

// What the products' azimuths are measured from; nothing if they have none. Of an aspect and a
// hillshade together, it is the aspect's.
std::optional<North> north_of(const std::vector<const Product*>& products, const Stencil& stencil,
                              const Dem& dem);

std::string unit_of(const Product& product, const Stencil& stencil, const Dem& dem);

// The options as they turned out for one product's file: with what the DEM settled, and without
// what was meant for another.
Options options_used(const ProductRequest& product, Options options, const Dem& dem);

// What a file says of itself from the start: all the settings that decide its cells.
Description describe(const ProductRequest& product, const Options& options, const Dem& dem,
                     const Georeference& place);

}  // namespace clino
