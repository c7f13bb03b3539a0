#include "jobs/describe.hpp"

#include "clino/clino.hpp"
#include "core/text.hpp"
#include "io/tiff/late_metadata.hpp"
#include "jobs/options/option.hpp"
#include "jobs/options/over.hpp"
#include "jobs/options/where.hpp"

namespace clino {
namespace {

std::vector<Category> categories_of(const ProductRequest& product, const std::string& unit) {
  const std::vector<double>& breaks = product.breaks;
  std::vector<Category> categories;
  for (std::size_t k = 0; k < product.colours.size(); ++k) {
    const double from = k == 0 ? 0 : breaks[k - 1];
    const bool has_no_start = k == 0 && product.product->value_kind == ValueKind::deviation;
    categories.push_back(
        {!product.categories.empty() ? std::string(product.categories[k].name)
         : has_no_start              ? fmt::format("under {} {}", readable(breaks[k]), unit)
         : k < breaks.size() ? fmt::format("{} to {} {}", readable(from), readable(breaks[k]), unit)
                             : fmt::format("{} {} and over", readable(from), unit),
         product.colours[k].value_or(Colour{255, 255, 255}), !product.colours[k]});
  }
  return categories;
}

}  // namespace

std::string unit_of(const Product& product, const Stencil& stencil, const Dem& dem) {
  const std::string_view unit = product.range(stencil).unit;
  return unit.empty() ? dem.height_unit : std::string(unit);
}

std::optional<North> north_of(const std::vector<const Product*>& products, const Stencil& stencil,
                              const Dem& dem) {
  if (std::ranges::any_of(products, &Product::is_of_aspect)) return dem.north;
  if (std::ranges::none_of(products, &Product::has_azimuths)) return std::nullopt;
  if (!stencil.horizon.time.empty() && products.front()->follows_sun() && products.size() == 1)
    return North::true_north;
  return stencil.north == North::true_north ? North::true_north : North::grid;
}

Options options_used(const ProductRequest& product, Options options, const Dem& dem) {
  options.output = product.options;
  if (product.cells.is_integer()) options.output.precision.reset();
  options.questions.classes = product.breaks;
  if (product.wraps())
    options.questions.classes.assign(compass_classes.begin(), compass_classes.end());
  options.input.z_unit = dem.height_unit;
  if (CurvatureKind& kind = options.stencil.curvature;
      options.questions.where.empty() && is_of_openness(kind) != product.product->has_rays())
    kind = is_of_openness(kind) ? CurvatureKind::total : CurvatureKind::positive;
  std::vector<const Product*> made{product.product};
  for (const Where& one : conditions_in(options.questions)) made.push_back(one.product);
  options.stencil.north = north_of(made, options.stencil, dem).value_or(North::automatic);
  options.input.distance =
      product.product->needs != Needs::heights || !options.questions.where.empty()
          ? dem.distance
          : Distance::automatic;
  return options;
}

Description describe_stack(const std::vector<ProductRequest>& bands, Options options,
                           const Dem& dem, const Georeference& place) {
  const auto describe_band = [&](const ProductRequest& one) {
    options.stencil = *one.parameters;
    Description band = describe(one, options, dem, place);
    band.band_name = one.band_name;
    for (Index number = 1; const ProductCategory& category : one.product->categories)
      band.metadata[fmt::format("CLASS_{}", number++)] = category.name;
    return band;
  };
  Description stack{.place = place,
                    .metadata = {{version_key, std::string(version())}, {product_key, "stack"}},
                    .late_metadata_bytes = statistics_bytes};
  std::ranges::transform(bands, std::back_inserter(stack.bands), describe_band);
  return stack;
}

Description describe(const ProductRequest& product, const Options& options, const Dem& dem,
                     const Georeference& place) {
  const std::string name(product.product->name);
  Description description{.place = place,
                          .band_name = name,
                          .unit = unit_of(*product.product, options.stencil, dem),
                          .metadata = {{version_key, std::string(version())}, {product_key, name}},
                          .late_metadata_bytes = statistics_bytes};
  for (const auto& [option, value] :
       cell_settings(options_used(product, options, dem), *product.product)) {
    std::string key = "CLINO_" + uppercase(option);
    std::replace(key.begin(), key.end(), '-', '_');
    description.metadata[key] = value;
  }
  if (const auto span = over_span_of(options.stencil, dem);
      span && product.product->takes("over")) {
    description.metadata[over_width_key] = readable(span->x);
    description.metadata[over_height_key] = readable(span->y);
  }
  if (!product.breaks.empty()) {
    description.categories = categories_of(product, description.unit);
    if (product.product->categories.empty()) description.band_name += " class";
    description.unit.clear();
  }
  return description;
}

}  // namespace clino
