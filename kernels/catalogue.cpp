#include "kernels/catalogue.hpp"

#include <vector>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "kernels/formulas/prelude.hpp"

namespace clino {
namespace {

// This file uses only the products' descriptions and float64 checks. The formulas are never
// instantiated, so the lane operations need no definitions.
#define CLINO_FORMULA inline
template <class V>
V splat(float value);

#include "kernels/formulas/all.hpp"

template <class Kind>
Product described() {
  Product product = Kind::about;
  product.range = Kind::range;
  product.footprint = [](const Stencil& stencil) { return Kind::footprint(stencil, Kind::about); };
  product.error = Kind::error;
  return product;
}

template <class... Kinds>
std::vector<Product> described(ProductList<Kinds...> /*all*/) {
  return {described<Kinds>()...};
}

}  // namespace

std::span<const Product> all_products() {
  static const std::vector<Product> products = [] {
    std::vector<Product> all = described(Products());
    std::ranges::copy(described(RayProducts()), std::back_inserter(all));
    return all;
  }();
  return products;
}

const Product& product_named(std::string_view name) {
  for (const Product& product : all_products()) {
    if (product.name == name) return product;
  }
  std::vector<std::string> offered;
  for (const Product& product : all_products()) offered.emplace_back(product.name);
  throw UsageError(fmt::format("\"{}\" is not a product; name one of {}.", name, joined(offered)));
}

const Product& measure_named(std::string_view name) {
  static constexpr Product elevation{
      .name = "elevation",
      .needs = Needs::heights,
      .value_kind = ValueKind::deviation,
      .range =
          [](const Stencil&) {
            return ValueRange{.usual_limit = 16384, .percentile_step = 0x1p-4F};
          },
      .footprint = [](const Stencil&) { return Footprint{Family::elevation, {0, 0}}; }};
  std::vector<std::string> offered;
  for (const Product& product : all_products()) {
    if (product.name == name) return product;
    offered.emplace_back(product.name);
  }
  if (name == elevation.name) return elevation;
  throw UsageError(fmt::format("\"{}\" cannot be measured; name elevation, or one of {}.{}", name,
                               joined(offered),
                               contains(name, ":") ? " Give its kind with --kind." : ""));
}

const Product& formula_named(std::string_view name) {
  static const std::vector<Product> of_gdaldem = described(GdaldemProducts());
  for (const Product& product : of_gdaldem) {
    if (product.name == name) return product;
  }
  return product_named(name);
}

}  // namespace clino
