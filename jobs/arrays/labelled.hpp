#pragma once

// Arrays with coordinates and attributes, such as xarray's. They are interpreted by the same CF
// conventions as files.

#include "clino/arrays.hpp"
#include "core/product.hpp"
#include "geo/cf/grid_mapping.hpp"
#include "geo/cf/placement.hpp"
#include "geo/cf/values.hpp"
#include "io/input/cf_file.hpp"
#include "io/input/dem.hpp"

namespace clino {

// Returns the grid of `variable`, or of a bare array of `size` if no variable is given. The grid
// carries the warnings that apply to `products`.
Grid grid_for_products(const std::vector<const Product*>& products, Size size,
                       const std::optional<CfVariable>& variable, const Options& options);

// Applies any --clip. An array keeps its shape, and has nodata outside the polygons.
void clip_array(Dem& dem, InputOptions options, Warnings& warnings);

}  // namespace clino
