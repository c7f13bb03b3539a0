#include "jobs/options/classes.hpp"

#include <cmath>

#include "core/text.hpp"
#include "core/totals/words.hpp"
#include "jobs/options/option.hpp"

namespace clino {
namespace {

// The hues go round the circle as the directions do, with the cold ones in the north.
constexpr std::array<ProductCategory, 8> points_of_compass{{{"north", "#4a6fd0"},
                                                            {"northeast", "#35b0c8"},
                                                            {"east", "#4dbb6c"},
                                                            {"southeast", "#b9d146"},
                                                            {"south", "#f7c948"},
                                                            {"southwest", "#f08a3c"},
                                                            {"west", "#d9536f"},
                                                            {"northwest", "#9a5fc0"}}};

// Validates the class breaks. Unless values can be negative, the first class always starts at 0, so
// a leading break of 0 is dropped.
std::vector<double> checked_breaks(std::vector<double> breaks, const Product& product) {
  if (!product.categories.empty()) {
    require_usage(
        breaks.empty(),
        fmt::format("{} has classes of its own, so it cannot go with --classes.", product.name),
        "classes");
    for (Index number = 2; number <= std::ssize(product.categories); ++number)
      breaks.push_back(static_cast<double>(number));
    return breaks;
  }
  const bool is_signed = product.value_kind == ValueKind::deviation;
  if (!is_signed && breaks.size() > 1 && breaks.front() == 0) breaks.erase(breaks.begin());
  require_usage(
      std::ranges::all_of(
          breaks, [&](double value) { return std::isfinite(value) && (is_signed || value > 0); }) &&
          std::ranges::adjacent_find(breaks, std::greater_equal()) == breaks.end(),
      fmt::format("--classes needs numbers{}, each larger than the one before.",
                  is_signed ? "" : " above 0"),
      "classes");
  require_usage(breaks.size() <= max_breaks,
                fmt::format("--classes takes {} breaks at most.", max_breaks), "classes");
  return breaks;
}

std::vector<std::optional<Colour>> colours_for(const ProductRequest& product,
                                               std::vector<std::string> names) {
  if (names.empty()) {
    for (const ProductCategory& category : product.categories) names.emplace_back(category.colour);
  }
  const std::size_t classes =
      product.breaks.empty() ? 0 : product.breaks.size() + (product.wraps() ? 0 : 1);
  require_usage(names.empty() || classes > 0, "--colors needs --classes.", "colors");
  require_usage(names.empty() || names.size() == classes,
                fmt::format("--colors needs one for each class, which is {}{}.", classes,
                            product.categories.empty() ? ": one more than the breaks" : ""),
                "colors");
  std::vector<std::optional<Colour>> colours(classes);
  for (std::size_t k = 0; k < classes; ++k)
    colours[k] = names.empty() ? class_colour(k, classes) : colour_named(names[k]);
  return colours;
}

}  // namespace

ProductRequest product_request(const Product& product, const std::vector<double>& classes,
                               const std::vector<std::string>& colours) {
  ProductRequest request{.product = &product, .categories = product.categories};
  if (std::ranges::equal(classes, compass_classes)) {
    require_usage(product.is_direction(),
                  fmt::format("--classes compass is for aspect, not {}.", product.name), "classes");
    request.categories = points_of_compass;
    for (const double start : classes) request.breaks.push_back(start + 45);
  } else {
    request.breaks = checked_breaks(classes, product);
  }
  request.colours = colours_for(request, colours);
  return request;
}

}  // namespace clino
