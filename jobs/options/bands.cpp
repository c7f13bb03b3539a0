#include "jobs/options/bands.hpp"

#include "io/output/description.hpp"
#include "jobs/options/horizon.hpp"
#include "jobs/options/option.hpp"
#include "jobs/options/over.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

// A band's kind and distance are the options of its own job, and are parsed as those.
Band parsed_band(const std::string& text, const Stencil& common) {
  const std::size_t at = text.find('@');
  const std::string head = text.substr(0, at);
  const std::size_t colon = head.find(':');
  const Product& product = measure_named(lowercase(head.substr(0, colon)));
  Options own{common};
  if (colon != std::string::npos) {
    const char* option = product.takes("units") ? "units" : "kind";
    if (!product.takes(option)) throw UsageError(fmt::format("{} has no kinds.", product.name));
    set_option(own, option, head.substr(colon + 1));
    require_effect(option, {std::string(product.name)}, own);
  }
  if (at != std::string::npos) {
    if (product.is_elevation()) throw UsageError("elevation takes no distance.");
    set_option(own, product.has_rays() ? "radius" : "over", text.substr(at + 1));
    own.stencil.method = Stencil().method;  // which is for the bands of 3x3 cells
  }
  if (product.follows_sun() && at == std::string::npos)
    throw UsageError(fmt::format("it needs the distance to look, as in {}@2km.", product.name));
  validate_over(own.stencil);
  require_over_is_possible(product, own.stencil);
  validate_horizon(own, {&product});
  return {text, &product, std::make_shared<Stencil>(own.stencil)};
}

// A kind matters only to the products that take it, so a band can adopt another band's. Returns
// false, and changes nothing, if `band` cannot be computed with `earlier`.
bool share_parameters(Band& band, const Band& earlier, const std::vector<Band>& all) {
  Stencil& shared = *earlier.parameters;
  const Stencil& own = *band.parameters;
  const auto conflicts = [&](const Band& other) {
    if (other.parameters != earlier.parameters) return false;
    const auto both_take = [&](const char* option) {
      return other.product->takes(option) && band.product->takes(option);
    };
    return other.product == band.product ||
           (both_take("kind") && shared.curvature != own.curvature);
  };
  if (value_text(shared.over) != value_text(own.over) ||
      value_text(shared.horizon.radius) != value_text(own.horizon.radius) ||
      std::ranges::any_of(all, conflicts))
    return false;
  if (band.product->takes("kind")) shared.curvature = own.curvature;
  if (band.product->takes("units")) shared.units = own.units;
  band.parameters = earlier.parameters;
  return true;
}

}  // namespace

std::vector<Band> bands_in(const Options& options) {
  if (std::ssize(options.output.bands) > most_bands)
    throw UsageError(fmt::format("--bands takes {} at most.", most_bands), "bands",
                     ErrorCode::bad_value);
  std::vector<Band> all;
  for (const std::string& text : options.output.bands) {
    try {
      Band band = parsed_band(text, options.stencil);
      const auto name_of_variable = [](const Band& one) {
        return variable_name_of(lowercase(one.name));
      };
      if (std::ranges::count(all, name_of_variable(band), name_of_variable) > 0)
        throw UsageError("it is named twice.");
      for (const Band& earlier : all) {
        if (share_parameters(band, earlier, all)) break;
      }
      all.push_back(std::move(band));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("In the band \"{}\" of --bands, {}", text, error.what()),
                       "bands", ErrorCode::bad_value);
    }
  }
  return all;
}

}  // namespace clino
