#include "api/summary_files.hpp"

#include "api/describe.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "io/output/csv_report.hpp"
#include "io/session.hpp"
#include "io/zones/vector_report.hpp"

namespace clino {
namespace {

bool is_json(const std::string& path) {
  return lowercase(path).ends_with(".json");
}

}  // namespace

SummaryFiles::SummaryFiles(const Request& request, const Dem& dem, const InputFiles& inputs)
    : questions_(request.options.questions) {
  const Options& options = request.options;
  const bool replace = options.output.overwrite || options.output.resume;
  if (!questions_.report.empty()) {
    if (!is_json(questions_.report)) vector_driver_for(questions_.report);
    report_file_.emplace(questions_.report, replace, inputs);
  }
  if (options.output.preview.empty()) return;
  png_file_.emplace(options.output.preview, replace, inputs);
  const Product& product = *request.main().product;
  preview_.emplace(PreviewSubject{std::string(product.name), unit_of(product, options.stencil, dem),
                                  product.value_kind, request.main().breaks,
                                  cells_wanted(dem).size(), typical_steps(dem), map_unit_of(dem),
                                  request.main().colours});
}

void SummaryFiles::finish(const Report& report, Warnings& warnings,
                          std::vector<StagedFile*>& ready) {
  if (report_file_) {
    const std::vector<ZoneReport> all{as_one_zone(report)};
    const std::vector<ZoneReport>& rows = questions_.zones.empty() ? all : report.zones;
    const std::vector<Column> columns = columns_of(report, questions_.area_unit);
    if (is_json(questions_.report)) {
      Report complete = report;
      complete.warnings = warnings.all();
      take_secrets_from(complete);
      report_file_->write(to_json(complete) + "\n");
    } else if (vector_driver_for(questions_.report).empty()) {
      report_file_->write(csv_report(rows, columns));
    } else {
      write_vector_report(*report_file_, rows, columns, questions_, warnings);
    }
    ready.push_back(&*report_file_);
  }
  if (preview_) {
    preview_->write_png(*png_file_);
    ready.push_back(&*png_file_);
  }
}

}  // namespace clino
