#pragma once

// Validation of the options of the horizon, and their resolution for a DEM.

#include "core/rays.hpp"
#include "io/input/dem.hpp"

namespace clino {

// Throws UsageError if an option is invalid, or if one of the products lacks an option that it
// needs.
void validate_horizon(const Options& options, const std::vector<const Product*>& products);

// Returns the stencil with its radius as an ellipse of the DEM's cells, if any product has rays.
// Throws UsageError if that would exceed Radius::most_cells.
Stencil with_radius_in_cells(Stencil stencil, const std::vector<const Product*>& products,
                             const Dem& dem, Warnings& warnings);

// Returns null unless one of the products follows the sun.
std::shared_ptr<const SunSource> sun_for(const std::vector<const Product*>& products,
                                         const Stencil& stencil, const Dem& dem);

}  // namespace clino
