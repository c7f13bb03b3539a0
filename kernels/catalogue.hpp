#pragma once

#include <span>
#include <string_view>

#include "core/product.hpp"

namespace clino {

// What products/list.hpp names, in its order.
std::span<const Product> all_products();

// Throws UsageError if there is none.
const Product& product_named(std::string_view name);

// One of those, or one that only gdaldem has.
const Product& formula_named(std::string_view name);

// A product, or "elevation". Throws UsageError.
const Product& measure_named(std::string_view name);

}  // namespace clino
