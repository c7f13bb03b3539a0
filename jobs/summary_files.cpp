#include "jobs/summary_files.hpp"

#include "io/area.hpp"
#include "io/report/recognition.hpp"
#include "io/session.hpp"
#include "io/spool.hpp"
#include "io/zones/zone_outlines.hpp"
#include "jobs/describe.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/report.hpp"

namespace clino {
namespace {

// Returns a report with no values, but with the same columns as the job's final report.
Report blank_report(const Request& request) {
  const Questions& questions = request.options.questions;
  Report blank{.classes = empty_classes(request.main())};
  for (const double percent : questions.percentiles) blank.percentiles.push_back({percent});
  for (const std::string& name : questions.measure)
    blank.measures.push_back({.name = name, .percentiles = blank.percentiles});
  if (!questions.zones.empty()) blank.zones.push_back(as_one_zone(blank));
  name_classes(blank, request.main());
  return blank;
}

TableSpec report_spec(const Request& request) {
  const Questions& questions = request.options.questions;
  const Report blank = blank_report(request);
  return {.path = questions.report,
          .layer = questions.report_layer,
          .features = zones_of(questions),
          .blank = [unit = questions.area_unit, report = blank,
                    rows = std::vector{as_one_zone(blank)}](bool has_lines) mutable {
            if (has_lines) report.zones.front().length_m = 0;
            return table_of_zones(rows, report, unit);
          }};
}

}  // namespace

SummaryFiles::SummaryFiles(const Request& request, const Dem& dem, Commit& commit,
                           Warnings& warnings)
    : options_(request.options), backdrop_{.light = request.options.stencil.light} {
  const ProductRequest& main = request.main();
  const Product& product = *main.product;
  const Questions& questions = options_.questions;
  if (!questions.report.empty())
    report_file_.emplace(report_spec(request), "report", product.name, options_, dem.place, commit,
                         warnings);
  if (!questions.polygons.empty())
    polygons_.emplace(options_, dem, !main.categories.empty(), commit, warnings);
  if (options_.output.preview.empty()) return;
  png_file_ = &stage_preview(options_.output, commit);
  preview_.emplace(PreviewSubject{
      std::string(product.name), main.wraps() ? "1" : unit_of(product, options_.stencil, dem),
      product.value_kind, main.breaks, cells_wanted(dem).size(), typical_steps(dem),
      map_unit_of(dem), main.colours, main.categories, !questions.where.empty()});
  preview_->show_outlines(outlines_of_zones(zones_of(questions), place_of(dem, cells_wanted(dem))));
}

void SummaryFiles::finish(Report& report, Warnings& warnings) {
  if (preview_) preview_->write_png(*png_file_);
  if (polygons_)
    report.polygons = polygons_->write(report.classes, threads_of(options_.execution), warnings);
  if (!report_file_) return;
  const Questions& questions = options_.questions;
  const std::vector<ZoneReport> all{as_one_zone(report)};
  write_report(
      *report_file_, report,
      table_of_zones(questions.zones.empty() ? all : report.zones, report, questions.area_unit),
      warnings, options_.progress);
}

const StagedFile& stage_preview(const OutputOptions& output, Commit& commit) {
  return commit.stage(
      {output.preview,
       output.overwrite || (output.resume && is_clinos_preview(Location(output.preview))), "PNG"});
}

void write_report(TableFile& file, const Report& report, const Table& table, Warnings& warnings,
                  const Progress& keep_going) {
  if (!file.is_json()) return file.write(table, warnings, keep_going);
  Report complete = report;
  complete.warnings = warnings.all();
  take_secrets_from(complete);
  if (is_spooled(complete.input)) complete.input = "-";
  complete.threads = 0;  // so that the file is the same whatever the machine has
  file.write_json(to_json(complete));
}

}  // namespace clino
