#include "api/totals.hpp"
#include <utility>
#include "api/where.hpp"

namespace clino {

namespace {

TallyRules rules_for(const Product& product, const Request& request, bool with_histogram) {
  TallyRules rules = tally_rules_for(product, request.options.stencil, with_histogram);
  const auto written = std::ranges::find(request.products, &product, &ProductRequest::product);
  if (written != request.products.end()) rules.rounding_step = written->cells.rounding_step;
  return rules;
}

// Elevation's range is given for metres.
float units_in_a_metre(const Product& product, const Dem& dem) {
  return product.is_elevation()
             ? std::ldexp(1.0F, -std::ilogb(dem.step.in_metres / dem.step.in_unit))
             : 1;
}

void ask_for_percentiles(Totals& totals, const Product& product, const Request& request,
                         const Dem& dem) {
  totals.set_percentiles(
      request.options.questions.percentiles,
      product.range(request.options.stencil).percentile_step * units_in_a_metre(product, dem));
}

void add_measures(Totals& totals, const Request& request, const Dem& dem) {
  for (const Product* product : with_helpers({}, {.measure = request.options.questions.measure})) {
    if (product == request.main().product) continue;
    TallyRules rules = rules_for(*product, request, false);
    rules.steps_per_unit /= units_in_a_metre(*product, dem);
    auto own = std::make_unique<Totals>(rules, std::vector<double>(), 0);
    ask_for_percentiles(*own, *product, request, dem);
    totals.measures.emplace_back(product, std::move(own));
  }
}

}  // namespace

std::unique_ptr<Totals> empty_totals(const ProductRequest& product, const Request& request,
                                     const Dem& dem) {
  const bool is_main = product.product == request.main().product;
  TallyRules rules = rules_for(*product.product, request, request.with_distribution);
  rules.is_direction &= is_main;  // only that is reported

  const bool with_areas = is_main && request.has_questions();
  double cell_area = dem.cell_area.value_or(0);
  if (with_areas && (!dem.cell_area || dem.shared_cell_area)) {
    // A metric's determinant is the square of the height step over the cell's area.
    const double scale = usual_area * dem.step.in_metres * dem.step.in_metres;
    rules.area_scale = static_cast<float>(
        scale / (dem.shared_cell_area ? *dem.shared_cell_area
                                      : std::abs(typical_steps(dem).determinant())));
    cell_area = scale / rules.area_scale;
  }
  auto totals = std::make_unique<Totals>(rules, product.breaks, cell_area);
  if (!is_main) return totals;
  for (int k = 0; k < std::ssize(product.colours); ++k) {
    if (!product.colours[k]) totals->hide_class(k + 1);
  }
  ask_for_percentiles(*totals, *product.product, request, dem);
  add_measures(*totals, request, dem);
  return totals;
}

Statistics stored_statistics(const Totals& totals, const CellFormat& cells) {
  std::vector<SlopeClass> classes = totals.classes();
  Statistics stored = totals.plain_statistics();
  if (classes.empty() && cells.is_packed && stored.count > 0) {
    const Packing& packing = cells.packing;
    stored.min = packing.stored(static_cast<float>(stored.min));
    stored.max = packing.stored(static_cast<float>(stored.max));
    stored.mean = std::clamp(stored.mean / packing.scale, stored.min, stored.max);
    stored.stddev /= packing.scale;
  }
  for (int k = 0; k < std::ssize(classes); ++k) {
    if (totals.rules().hides(k + 1)) stored.count -= std::exchange(classes[k].cells, 0);
  }
  if (classes.empty()) return stored;
  if (stored.count == 0) return {};
  stored = {.count = stored.count, .mean = 0};
  double number = 0;
  double mean_square = 0;
  for (const SlopeClass& one : classes) {
    ++number;
    if (one.cells == 0) continue;
    const double share = static_cast<double>(one.cells) / static_cast<double>(stored.count);
    stored.min = std::fmin(stored.min, number);
    stored.max = number;
    stored.mean += share * number;
    mean_square += share * number * number;
  }
  stored.stddev = std::sqrt(std::max(0.0, mean_square - stored.mean * stored.mean));
  return stored;
}

}  // namespace clino
