#pragma once

// Arrays with coordinates and attributes, such as xarray's, which are read as files are.

#include "clino/arrays.hpp"
#include "core/product.hpp"
#include "geo/cf/grid_mapping.hpp"
#include "geo/cf/placement.hpp"
#include "geo/cf/values.hpp"
#include "io/input/cf_file.hpp"

namespace clino {

// The grid of a variable, or of a bare array of that size, with the warnings that concern a
// product.
Grid grid_for_products(const std::vector<const Product*>& products, Size size,
                       const std::optional<CfVariable>& variable, const Options& options);

}  // namespace clino
