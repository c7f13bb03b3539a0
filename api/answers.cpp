#include "api/answers.hpp"

#include "api/describe.hpp"
#include "core/text.hpp"
#include "io/output/csv_report.hpp"
#include "io/zones/open_zones.hpp"
#include "kernels/catalogue.hpp"

namespace clino {
namespace {

// A power of two of bins for each unit, as many as fit; and how many make a bar of the histogram.
std::pair<float, int> binning(Units units) {
  if (units == Units::percent) return {8, 16};
  return {units == Units::radians ? 4096 : 64, 64};
}

}  // namespace

Answers::Answers(const Request& request, const Dem& dem, InputFiles& inputs, Warnings& warnings)
    : request_(request), dem_(dem), warnings_(warnings), totals_(ledger_for(request.main())) {
  const Options& options = request.options;
  if (!options.questions.zones.empty()) {
    OpenedZones opened = open_zones(options.questions, dem.place, warnings, options.progress);
    zones_ = std::move(opened.zones);
    inputs.add(opened.files);
  }
  if (!request.writes_answers) return;
  const bool replace = options.output.overwrite || options.output.resume;
  if (!options.questions.report.empty())
    csv_file_.emplace(options.questions.report, replace, inputs);
  if (!options.output.preview.empty()) {
    png_file_.emplace(options.output.preview, replace, inputs);
    const Product& product = *request.main().product;
    preview_.emplace(Subject{std::string(product.name), unit_of(product, options.stencil, dem),
                             product.nature, request.main().breaks, dem.place.size,
                             typical_steps(dem), !dem.place.crs.empty()});
  }
}

std::unique_ptr<Ledger> Answers::ledger_for(const Wanted& wanted) const {
  const Options& options = request_.options;
  TallyRules rules{
      .steps_per_unit = usual_steps / wanted.product->scale(options.stencil).usual_limit,
      .rounding_step = wanted.cells.rounding_step};
  if (request_.distribution) rules.bins_per_unit = binning(options.stencil.units).first;

  const Questions& questions = options.questions;
  const bool with_areas =
      wanted.product == request_.main().product &&
      !(questions.classes.empty() && questions.zones.empty() && questions.report.empty());
  double cell_area = dem_.cell_area.value_or(0);
  if (with_areas && !dem_.cell_area) {
    // A metric's determinant is the square of the height step over the cell's area.
    const double scale = usual_area * dem_.step.in_metres * dem_.step.in_metres;
    rules.area_scale = static_cast<float>(scale / std::abs(typical_steps(dem_).determinant()));
    cell_area = scale / rules.area_scale;
  }
  return std::make_unique<Ledger>(rules, wanted.breaks, cell_area);
}

bool Answers::shades_apart() const {
  return preview_ &&
         std::none_of(request_.wanted.begin(), request_.wanted.end(),
                      [](const Wanted& one) { return one.product->nature == Nature::shade; });
}

void Answers::shape(PlanRequest& request) const {
  if (preview_) request.other_bytes += preview_->bytes();
  if (shades_apart()) ++request.planes;
}

std::vector<std::unique_ptr<Sink>> Answers::join(Job& job) {
  if (request_.options.check) job.checker = &checker_;
  job.targets.front().zones = zones_.get();

  std::vector<std::unique_ptr<Sink>> sinks;
  if (!preview_) return sinks;
  if (shades_apart()) job.targets.push_back({&product_named("hillshade")});
  for (Target& target : job.targets) {
    Samples* samples = &target == &job.targets.front()           ? &preview_->values()
                       : target.product->nature == Nature::shade ? preview_->shade()
                                                                 : nullptr;
    if (samples == nullptr) continue;
    sinks.push_back(samples->sink(job.x, job.y, target.nodata));
    target.sinks.insert(target.sinks.begin(), sinks.back().get());
  }
  return sinks;
}

void Answers::fill(Report& report) const {
  const Options& options = request_.options;
  report.product = request_.main().product->name;
  report.output = request_.main().path;
  report.unit = unit_of(*request_.main().product, options.stencil, dem_);
  report.width = dem_.place.size.width;
  report.height = dem_.place.size.height;
  report.distance = dem_.distance;
  report.height_unit = dem_.height_unit;
  report.statistics = totals_->statistics();
  report.classes = totals_->classes();
  if (options.check) report.check = checker_.result();
  if (request_.distribution) {
    report.distribution = totals_->distribution(binning(options.stencil.units).second);
  }
  if (!zones_) return;
  report.zones = totals_->zones(*zones_);
  if (std::all_of(report.zones.begin(), report.zones.end(),
                  [](const ZoneReport& zone) { return zone.statistics.count == 0; })) {
    warnings_.add(concat("No zone of ", options.questions.zones,
                         " has a valid cell of the DEM in it; check that its CRS is right."));
  }
}

void Answers::finish(const Report& report, std::vector<Staging*>& ready) {
  if (csv_file_) {
    const std::vector<ZoneReport> all{
        {"all", false, report.statistics, totals_->area(), report.classes}};
    csv_file_->write(csv_report(zones_ ? report.zones : all, report.classes));
    ready.push_back(&*csv_file_);
  }
  if (preview_) {
    preview_->write_png(*png_file_);
    ready.push_back(&*png_file_);
  }
}

}  // namespace clino
