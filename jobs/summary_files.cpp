#include "jobs/summary_files.hpp"

#include "core/text.hpp"
#include "io/area.hpp"
#include "io/publish/layered_file.hpp"
#include "io/report/recognition.hpp"
#include "io/report/text_report.hpp"
#include "io/session.hpp"
#include "io/spool.hpp"
#include "jobs/describe.hpp"
#include "jobs/report.hpp"

namespace clino {
namespace {

// Returns a report with no values, but with the same columns as the job's final report.
Report blank_report(const Request& request) {
  const Questions& questions = request.options.questions;
  const std::vector<double>& breaks = request.main().breaks;
  Report blank;
  for (std::size_t k = 0; !breaks.empty() && k <= breaks.size(); ++k) {
    blank.classes.push_back(
        {.from = k > 0 ? breaks[k - 1] : 0, .to = k < breaks.size() ? breaks[k] : INFINITY});
  }
  name_classes(blank, *request.main().product);
  for (const double percent : questions.percentiles) blank.percentiles.push_back({percent});
  for (const std::string& name : questions.measure)
    blank.measures.push_back({.name = name, .percentiles = blank.percentiles});
  if (!questions.zones.empty()) blank.zones.push_back(as_one_zone(blank));
  return blank;
}

// A database may be an input and also receive the report, but the report must not replace a layer
// that the job reads.
void refuse_to_replace_input_layer(const Request& request, const ReportFormat& format) {
  const Questions& questions = request.options.questions;
  const Location file(questions.report);
  const std::string layer = layer_name_of(questions);
  const bool exists = std::ranges::any_of(layers_in(file).tables, [&](const std::string& one) {
    return lowercase(one) == lowercase(layer);
  });
  if (exists && (report_replaces_shapes(request.options) ||
                 !is_clinos_report(file, format, layer, request.main().product->name))) {
    throw OutputError(
        fmt::format(
            "Writing the layer {} would destroy a part of {}, which is a file of the input; "
            "name another with --report-layer.",
            layer, questions.report),
        "report-layer", ErrorCode::output_is_input);
  }
}

}  // namespace

SummaryFiles::SummaryFiles(const Request& request, const Dem& dem, Commit& commit,
                           Warnings& warnings)
    : questions_(request.options.questions), progress_(request.options.progress) {
  if (!questions_.report.empty()) stage_report(request, dem, commit, warnings);
  const Options& options = request.options;
  const OutputOptions& output = options.output;
  if (output.preview.empty()) return;
  png_file_ = &commit.stage(
      {output.preview,
       output.overwrite || (output.resume && is_clinos_preview(Location(output.preview))), "PNG"});
  const Product& product = *request.main().product;
  preview_.emplace(PreviewSubject{std::string(product.name), unit_of(product, options.stencil, dem),
                                  product.value_kind, request.main().breaks,
                                  cells_wanted(dem).size(), typical_steps(dem), map_unit_of(dem),
                                  request.main().colours, product.categories});
}

void SummaryFiles::stage_report(const Request& request, const Dem& dem, Commit& commit,
                                Warnings& warnings) {
  const OutputOptions& output = request.options.output;
  if (!may_hold_layers(questions_.report))
    commit.inputs().refuse_to_destroy(questions_.report, questions_.report);
  const ReportFormat& format = *(format_ = &report_format_for(questions_.report));
  if (!questions_.report_layer.empty() && !format.names_layers) {
    throw UsageError(
        fmt::format("{} has no layers to name; leave out --report-layer, or write a .gpkg.",
                    questions_.report),
        "report-layer");
  }
  const std::string layer = layer_name_of(questions_);
  if (format.is_database && commit.inputs().contains(questions_.report))
    refuse_to_replace_input_layer(request, format);
  const bool overwrite =
      output.overwrite || (output.resume && is_clinos_report(Location(questions_.report), format,
                                                             layer, request.main().product->name));
  report_file_ = &commit.stage({.path = questions_.report,
                                .overwrite = overwrite,
                                .driver = format.driver,
                                .layer = layer,
                                .joins_layers = format.is_database});
  if (format.kind == ReportFormat::Kind::layer)
    vector_report_.emplace(format, questions_, blank_report(request), dem.place, warnings,
                           progress_);
}

void SummaryFiles::finish(const Report& report, Warnings& warnings) {
  if (preview_) preview_->write_png(*png_file_);
  if (report_file_ == nullptr) return;
  if (format_->kind == ReportFormat::Kind::json) {
    Report complete = report;
    complete.warnings = warnings.all();
    take_secrets_from(complete);
    if (is_spooled(complete.input)) complete.input = "-";
    complete.threads = 0;  // so that the file is the same whatever the machine has
    return report_file_->write(to_json(complete) + "\n");
  }
  const std::vector<ZoneReport> all{as_one_zone(report)};
  const std::vector<ZoneReport>& rows = questions_.zones.empty() ? all : report.zones;
  const std::vector<Column> columns = columns_of(report, questions_.area_unit);
  if (!vector_report_)
    return write_text_report(*report_file_, rows, columns, format_->separator, progress_);
  vector_report_->write(*report_file_, rows, columns, warnings, progress_);
  // Close the zones' file, because the report may be about to be added to it as a layer.
  vector_report_.reset();
}

}  // namespace clino
