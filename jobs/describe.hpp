#pragma once

#include "jobs/request.hpp"

namespace clino {

// Metadata keys for the size in metres of the --over window, at the centre of the job's area.
inline constexpr const char* over_width_key = "CLINO_OVER_WIDTH_M";
inline constexpr const char* over_height_key = "CLINO_OVER_HEIGHT_M";

// Returns the north that the products' azimuths are measured from, or nullopt if they have no
// azimuth. For a job with both aspect and hillshade, returns the north of the aspect.
std::optional<North> north_of(const std::vector<const Product*>& products, const Stencil& stencil,
                              const Dem& dem);

std::string unit_of(const Product& product, const Stencil& stencil, const Dem& dem);

// Returns the options as they apply to one product's file. Values resolved from the DEM are filled
// in, and options meant for another product are dropped.
Options options_used(const ProductRequest& product, Options options, const Dem& dem);

// Returns the part of an output's description that is known before computing. Its metadata has
// every setting that affects the cells.
Description describe(const ProductRequest& product, const Options& options, const Dem& dem,
                     const Georeference& place);

Description describe_stack(const std::vector<ProductRequest>& bands, Options options,
                           const Dem& dem, const Georeference& place);

}  // namespace clino
