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

}  // namespace

std::span<const Product> all_products() {
  static const std::vector<Product> products = [] {
    std::vector<Product> list;
    Products::for_each([&]<class Kind>(std::type_identity<Kind>) {
      Product& product = list.emplace_back(Kind::about);
      product.scale = Kind::scale;
      product.error = Kind::error;
    });
    return list;
  }();
  return products;
}

const Product& product_named(std::string_view name) {
  std::vector<std::string> offered;
  for (const Product& product : all_products()) {
    if (product.name == name) return product;
    if (!product.summary.empty()) offered.emplace_back(product.name);
  }
  throw UsageError(concat("\"", name, "\" is not a product; name one of ", joined(offered), "."));
}

}  // namespace clino
