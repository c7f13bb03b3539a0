#include "api/totals.hpp"

namespace clino {

std::unique_ptr<Totals> empty_totals(const ProductRequest& product, const Request& request,
                                     const Dem& dem) {
  TallyRules rules =
      tally_rules_for(*product.product, request.options.stencil, request.with_distribution);
  rules.is_direction &= product.product == request.main().product;  // only that is reported
  rules.rounding_step = product.cells.rounding_step;

  const bool with_areas = product.product == request.main().product && request.has_questions();
  double cell_area = dem.cell_area.value_or(0);
  if (with_areas && (!dem.cell_area || dem.shared_cell_area)) {
    // A metric's determinant is the square of the height step over the cell's area.
    const double scale = usual_area * dem.step.in_metres * dem.step.in_metres;
    rules.area_scale = static_cast<float>(
        scale / (dem.shared_cell_area ? *dem.shared_cell_area
                                      : std::abs(typical_steps(dem).determinant())));
    cell_area = scale / rules.area_scale;
  }
  return std::make_unique<Totals>(rules, product.breaks, cell_area);
}

Statistics stored_statistics(const Totals& totals) {
  const std::vector<SlopeClass> classes = totals.classes();
  Statistics stored = totals.plain_statistics();
  if (classes.empty() || stored.count == 0) return stored;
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
