#include "kernels/catalogue.hpp"

#include <vector>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "kernels/formulas/prelude.hpp"

namespace clino {
namespace {

// Only descriptions and references are wanted here, so there is no lane type.
#define CLINO_FORMULA inline
template <class V>
V splat(float value);

#include "kernels/formulas/all.hpp"

template <class... Kinds>
std::vector<Product> described(ProductList<Kinds...> /*all*/) {
  const auto describe = [](Product product, auto scale, auto error) {
    product.scale = scale;
    product.error = error;
    return product;
  };
  return {describe(Kinds::about, Kinds::scale, Kinds::error)...};
}

}  // namespace

std::span<const Product> all_products() {
  static const std::vector<Product> products = described(Products());
  return products;
}

const Product& product_named(std::string_view name) {
  for (const Product& product : all_products()) {
    if (product.name == name) return product;
  }
  std::vector<std::string> offered;
  for (const Product& product : all_products()) offered.emplace_back(product.name);
  throw UsageError(concat("\"", name, "\" is not a product; name one of ", joined(offered), "."));
}

const Product& formula_named(std::string_view name) {
  static const std::vector<Product> of_gdaldem = described(GdaldemProducts());
  for (const Product& product : of_gdaldem) {
    if (product.name == name) return product;
  }
  return product_named(name);
}

}  // namespace clino
