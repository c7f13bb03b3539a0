#pragma once

#include <span>
#include <string_view>

#include "core/product.hpp"

namespace clino {

// Returns the products that products/list.hpp names, in the same order.
std::span<const Product> all_products();

// Returns the product with this name. Throws UsageError if the name is unknown.
const Product& product_named(std::string_view name);

// Like product_named(), but also accepts the formulas that only `clino gdaldem` offers.
const Product& formula_named(std::string_view name);

// Like product_named(), but also accepts "elevation", which can be measured but is not a product.
const Product& measure_named(std::string_view name);

}  // namespace clino
