#include "jobs/report.hpp"

#include <chrono>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "jobs/describe.hpp"
#include "jobs/options/over.hpp"
#include "jobs/options/where.hpp"

namespace clino {
namespace {

void add_zones(Report& report, const Questions& questions, const Findings& found,
               const std::vector<const Totals*>& of_measures, Warnings& warnings) {
  Index too_small = 0;
  bool any_met = false;
  const std::vector<ZoneName> names = found.totals->names_of(*found.zones);
  report.zones.resize(names.size());
  constexpr Index at_once = 2048;
  const Worker read_some = [&](Index batch, const Progress& /*keep_going*/) {
    for (Index k = batch * at_once; k < std::min((batch + 1) * at_once, std::ssize(names)); ++k) {
      ZoneReport& zone = report.zones[k] = found.totals->report_on(names[k]);
      zone.measures = report.measures;
      for (std::size_t measure = 0; measure < of_measures.size(); ++measure) {
        ZoneReport own = of_measures[measure]->report_on(names[k]);
        zone.measures[measure].statistics = own.statistics;
        zone.measures[measure].percentiles = std::move(own.percentiles);
      }
    }
  };
  const Index batches = ceil_div(std::ssize(names), at_once);
  for_each_item(batches,
                static_cast<int>(std::max<Index>(std::min<Index>(found.threads, batches), 1)),
                [&] { return Worker(read_some); }, {});

  for (std::size_t k = 0; k < names.size(); ++k) {
    const ZoneName& name = names[k];
    const bool met = found.totals->has_met(name.id);
    too_small += !met && name.is_on_dem && questions.coverage == Coverage::center ? 1 : 0;
    any_met |= report.zones[k].statistics.count > 0 || (met && !questions.where.empty());
  }
  if (too_small > 0) {
    warnings.add(
        fmt::format("{} of the zones of {} {} on the DEM but {} no cell's centre; --coverage exact "
                    "or --coverage touched gives them cells.",
                    too_small, questions.zones, too_small == 1 ? "lies" : "lie",
                    too_small == 1 ? "holds" : "hold"));
  } else if (!any_met) {
    warnings.add(
        fmt::format("No zone of {} has a valid cell of the DEM in it; check that its CRS is right.",
                    questions.zones));
  }
}

// Clears the whole DEM's figures, for --zones-only. Classes, percentiles and measures keep their
// labels, because those head the columns of the zone table.
void clear_whole_dem_figures(Report& report) {
  const auto forget = [](std::vector<Percentile>& percentiles) {
    for (Percentile& one : percentiles) one.value = Statistics::none;
  };
  report.statistics = {};
  report.distribution.reset();
  report.area_m2.reset();
  for (SlopeClass& one : report.classes) one = {.from = one.from, .to = one.to};
  forget(report.percentiles);
  for (Measure& one : report.measures) {
    one.statistics = {};
    forget(one.percentiles);
  }
}

}  // namespace

Report report_of(const Request& request, const Dem& dem, const Findings& found,
                 Warnings& warnings) {
  const Product& product = *request.main().product;
  Report report{.product = std::string(product.name),
                .input = dem.name,
                .output = request.main().path,
                .width = cells_wanted(dem).width,
                .height = cells_wanted(dem).height,
                .device = found.device.kind,
                .device_name = found.device.name,
                .threads = found.threads,
                .distance = dem.distance,
                .height_unit = dem.height_unit,
                .unit = unit_of(product, request.options.stencil, dem),
                .over = request.options.stencil.over,
                .over_span = over_span_of(request.options.stencil, dem),
                .north = north_of(request.planes(), request.options.stencil, dem),
                .height_unit_is_assumed = dem.height_unit_is_assumed};
  if (found.checker != nullptr) report.check = found.checker->result();
  if (request.is_stack()) {
    report.product = "stack";
    report.unit = "1";
    for (const ProductRequest& one : request.products)
      report.bands.push_back({one.band_name, unit_of(*one.product, *one.parameters, dem)});
  }
  if (found.totals == nullptr || request.is_stack()) return report;

  report.statistics = found.totals->statistics();
  report.classes = found.totals->classes();
  if (request.with_distribution) report.distribution = found.totals->distribution();
  if (request.has_questions()) report.area_m2 = found.totals->area();
  report.percentiles = found.totals->percentiles();
  report.resolution = found.totals->rules().percentile_step;

  std::vector<const Totals*> of_measures;
  for (const Product* measured :
       with_required_products({}, {.measure = request.options.questions.measure})) {
    const auto& measures = found.totals->measures;
    const auto own =
        std::ranges::find(measures, measured, [](const auto& pair) { return pair.first; });
    const Totals& totals =
        *of_measures.emplace_back(own != measures.end() ? own->second.get() : found.totals);
    report.measures.push_back({std::string(measured->name), totals.statistics(),
                               totals.percentiles(), totals.rules().percentile_step,
                               unit_of(*measured, request.options.stencil, dem)});
  }
  if (found.zones != nullptr)
    add_zones(report, request.options.questions, found, of_measures, warnings);
  if (found.zones != nullptr && request.options.questions.zones_only)
    clear_whole_dem_figures(report);
  name_classes(report, request.main());

  return report;
}

std::vector<SlopeClass> empty_classes(const ProductRequest& product) {
  const std::vector<double>& breaks = product.breaks;
  std::vector<SlopeClass> classes;
  classes.reserve(product.colours.size());
  for (std::size_t k = 0; k < product.colours.size(); ++k)
    classes.push_back(
        {.from = k > 0 ? breaks[k - 1] : 0, .to = k < breaks.size() ? breaks[k] : INFINITY});
  return classes;
}

void name_classes(Report& report, const ProductRequest& product) {
  for (std::size_t k = 0; k < product.categories.size(); ++k) {
    const auto name = [&](SlopeClass& one) {
      one.name = product.categories[k].name;
      if (product.wraps()) return;
      one.from = static_cast<double>(k + 1);
      one.to = one.from + 1;
    };
    name(report.classes.at(k));
    for (ZoneReport& zone : report.zones) name(zone.classes.at(k));
  }
}

Report timed(const std::string& input, const std::function<Report()>& job) {
  const auto start = std::chrono::steady_clock::now();
  Report report;
  explain_system_errors(input, [&] { report = job(); });
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

void explain_system_errors(const std::string& input, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::bad_alloc&) {
    throw Error(
        fmt::format("There is not enough memory for {}; try fewer --threads, or convert it to a "
                    "tiled GeoTIFF if it has very large blocks.",
                    input),
        "threads", ErrorCode::out_of_memory);
  } catch (const std::system_error& error) {
    throw Error(fmt::format("The system refused a resource for {} ({}); try fewer --threads.",
                            input, error.what()),
                "threads");
  }
}

}  // namespace clino
