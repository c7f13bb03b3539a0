#include "api/summary_files.hpp"

#include "api/describe.hpp"
#include "io/area.hpp"
#include "io/output/csv_report.hpp"

namespace clino {

SummaryFiles::SummaryFiles(const Request& request, const Dem& dem, const InputFiles& inputs)
    : by_zone_(!request.options.questions.zones.empty()) {
  const Options& options = request.options;
  const bool replace = options.output.overwrite || options.output.resume;
  if (!options.questions.report.empty())
    csv_file_.emplace(options.questions.report, replace, inputs);
  if (options.output.preview.empty()) return;
  png_file_.emplace(options.output.preview, replace, inputs);
  const Product& product = *request.main().product;
  preview_.emplace(PreviewSubject{
      std::string(product.name), unit_of(product, options.stencil, dem), product.value_kind,
      request.main().breaks, cells_wanted(dem).size(), typical_steps(dem), !dem.place.crs.empty()});
}

void SummaryFiles::finish(const Report& report, const Totals& totals,
                          std::vector<StagedFile*>& ready) {
  if (csv_file_) {
    const std::vector<ZoneReport> all{
        {"all", false, report.statistics, totals.area(), report.classes}};
    csv_file_->write(csv_report(by_zone_ ? report.zones : all, report.classes));
    ready.push_back(&*csv_file_);
  }
  if (preview_) {
    preview_->write_png(*png_file_);
    ready.push_back(&*png_file_);
  }
}

}  // namespace clino
