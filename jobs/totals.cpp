#include "jobs/totals.hpp"
#include <utility>
#include "clino/errors.hpp"
#include "core/platform/machine.hpp"
#include "core/text.hpp"
#include "jobs/options/where.hpp"

namespace clino {

namespace {

TallyRules rules_for(const Product& product, const Request& request, bool with_histogram) {
  TallyRules rules = tally_rules_for(product, request.options.stencil, with_histogram);
  const auto written = std::ranges::find(request.products, &product, &ProductRequest::product);
  if (written == request.products.end()) return rules;
  const CellFormat& cells = written->cells;
  rules.rounding_step = cells.rounding_step;
  if (cells.rounding_step > 0) rules.full_circle = cells.full_circle;
  if (cells.is_packed && cells.is_integer())
    rules.full_circle =
        static_cast<float>((std::ceil(cells.packing.full_circle) - 0.5) * cells.packing.scale);
  return rules;
}

// Sets the rules to weight cells by their areas, if those differ. Returns the unit of area that
// Totals counts in, in square metres.
double count_by_area(TallyRules& rules, const Dem& dem) {
  if (!dem.area_steps) return dem.cell_area.value_or(0);
  // A metric's determinant is the square of the height step over the cell's area.
  const double scale = usual_area * dem.step.in_metres * dem.step.in_metres;
  rules.area_scale = static_cast<float>(scale / dem.area_steps->unit);
  rules.weight_shift = dem.area_steps->weight_shift;
  return scale / rules.area_scale;
}

// Elevation's range is defined in metres, so it is scaled to the DEM's height unit by this power of
// two. Other products need no scaling.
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
  for (const Product* product :
       with_required_products({}, {.measure = request.options.questions.measure})) {
    if (product == request.main().product) continue;
    TallyRules rules = rules_for(*product, request, false);
    rules.steps_per_unit /= units_in_a_metre(*product, dem);
    count_by_area(rules, dem);
    auto own = std::make_unique<Totals>(rules, std::vector<double>(), 0);
    ask_for_percentiles(*own, *product, request, dem);
    totals.measures.emplace_back(product, std::move(own));
  }
}

}  // namespace

std::unique_ptr<Totals> empty_totals(const ProductRequest& product, const Request& request,
                                     const Dem& dem) {
  const bool is_main = product.product == request.main().product && !request.is_stack();
  TallyRules rules = rules_for(*product.product, request, request.with_distribution);
  rules.is_direction &= is_main;  // only the main product's mean direction is reported

  rules.wraps = product.wraps();
  const double cell_area = is_main ? count_by_area(rules, dem) : 0;
  auto totals = std::make_unique<Totals>(rules, product.breaks, cell_area);
  if (!is_main) return totals;
  ask_for_percentiles(*totals, *product.product, request, dem);
  add_measures(*totals, request, dem);
  return totals;
}

Statistics stored_statistics(const Totals& totals, const CellFormat& cells) {
  const std::vector<SlopeClass> classes = totals.classes();
  Statistics stored = totals.plain_statistics();
  if (classes.empty() && cells.is_packed && stored.count > 0) {
    const Packing& packing = cells.packing;
    stored.min = packing.stored(static_cast<float>(stored.min));
    stored.max = packing.stored(static_cast<float>(stored.max));
    stored.mean = std::clamp(stored.mean / packing.scale, stored.min, stored.max);
    stored.stddev /= packing.scale;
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

void require_room_for_zones(const Zones* zones, const Options& options) {
  const Questions& asked = options.questions;
  // Bytes per zone, as measured while a report is written.
  const Index each = (1000 + 60 * std::ssize(asked.percentiles)) * (1 + std::ssize(asked.measure)) +
                     140 * std::ssize(asked.classes);
  const Index needed = zones != nullptr ? zones->count() * each : 0;
  const std::optional<Index>& given = options.execution.memory;
  constexpr Index of_any_job = Index{64} << 20;
  if (needed <= of_any_job || needed <= given.value_or(usable_memory())) return;
  throw UsageError(
      fmt::format("The figures of the {} zones of {} need about {}, which is over {}; {}ask for "
                  "fewer zones, classes or percentiles.",
                  zones->count(), asked.zones, readable_bytes(needed),
                  given ? "--memory" : "this machine's memory", given ? "raise that, or " : ""),
      "memory");
}

}  // namespace clino
