#include "jobs/grade_job.hpp"

#include "clino/names.hpp"
#include "core/platform/machine.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "io/grade/figures.hpp"

#include "core/parallel.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/file_job.hpp"
#include "jobs/open_input.hpp"
#include "jobs/options/over.hpp"
#include "jobs/report.hpp"
#include "jobs/summary_files.hpp"
#include "kernels/backends.hpp"

namespace clino {
namespace {

// The files that a grade job may write.
class GradeFiles {
 public:
  // Stages them, so that an unwritable one is refused before any height is read.
  GradeFiles(const Request& request, const Dem& dem, const PlacedLines& lines, Warnings& warnings)
      : request_(request),
        transform_(dem.place.transform.value()),
        commit_(InputFiles({dem.files, lines.files, files_of_crs(request.options.input.crs)})) {
    const Options& options = request.options;
    const ReportLengthUnit unit = options.grade.length_unit;
    const std::vector<LineReport> blank{
        {.classes = empty_classes(request.main()), .segments = {{}}}};
    if (const Questions& asked = options.questions; !asked.report.empty()) {
      report_.emplace(
          TableSpec{.path = asked.report,
                    .layer = asked.report_layer,
                    .features = lines_of(options.grade),
                    .blank = [=](bool /*has_lines*/) { return table_of_lines(blank, unit); }},
          "report", "grade", options, dem.place, commit_, warnings);
    }
    if (!options.grade.segments.empty()) {
      segments_.emplace(
          TableSpec{.path = options.grade.segments,
                    .own_shapes = TableSpec::OwnShapes::lines,
                    .blank =
                        [=, none = std::vector<MeasuredSegment>()](bool /*has_lines*/) {
                          return table_of_segments(blank, none, {}, unit);
                        }},
          "segments", "grade", options, dem.place, commit_, warnings);
    }
    if (options.output.preview.empty()) return;
    drawing_ = load_drawing_module();
    png_file_ = &stage_preview(options.output, commit_);
  }

  void publish(const Report& report, const std::vector<MeasuredSegment>& segments,
               Warnings& warnings) {
    const Options& options = request_.options;
    const ReportLengthUnit unit = options.grade.length_unit;
    if (png_file_ != nullptr) {
      std::vector<std::uint8_t> rgba;
      drawing_.draw_profiles(report, request_.main().colours, unit, rgba);
      write_preview(std::move(rgba), *png_file_);
    }
    if (segments_)
      segments_->write(table_of_segments(report.lines, segments, transform_, unit), warnings,
                       options.progress);
    if (report_)
      write_report(*report_, report, table_of_lines(report.lines, unit), warnings,
                   options.progress);
    commit_.publish(options.progress);
  }

 private:
  const Request& request_;
  GeoTransform transform_;
  Commit commit_;
  std::optional<TableFile> report_;
  std::optional<TableFile> segments_;
  DrawingModule drawing_{};
  const StagedFile* png_file_ = nullptr;
};

void warn_of_gaps(const Report& report, const LineOptions& options, Warnings& warnings) {
  if (std::ranges::none_of(report.lines,
                           [](const LineReport& line) { return line.measured_m > 0; }))
    return warnings.add(
        fmt::format("No line of {} lies over valid cells of the DEM; check that its CRS is right.",
                    options.lines));
  for (const auto& [length, where] : {std::pair{&LineReport::void_m, "cross voids"},
                                      {&LineReport::off_dem_m, "reach off the DEM"}}) {
    std::vector<std::string> names;
    double total = 0;
    for (const LineReport& line : report.lines) {
      if (line.*length > 0) names.push_back(line.line);
      total += line.*length;
    }
    if (!names.empty())
      warnings.add(
          fmt::format("Segments with a length of {:.5g} {} {}, and have no grade. They are in: {}.",
                      total / metres_in(options.length_unit), name_of(options.length_unit), where,
                      joined(names)));
  }
}

Report measure_grades(const Input& input, const Request& request) {
  const Options& options = request.options;
  Warnings warnings;
  const Dem dem = open_one_grid(input, request, request.open_options(warnings));
  const PlacedLines lines = read_lines(lines_of(options.grade), dem, warnings, options.progress);
  GradeFiles files(request, dem, lines, warnings);

  const CellSize cell = typical_sides(dem);
  const double side = std::max(cell.x, cell.y);
  const SegmentRules rules{
      options.grade.step_m.value_or(2 * side), std::max(options.grade.sustained_m / 10, side / 2),
      threads_of(options.execution), options.execution.memory.value_or(usable_memory() / 2)};
  const LineSurvey survey = measure_segments(lines, dem, rules, options.progress);
  const std::vector<MeasuredSegment>& segments = survey.segments;

  Report report = report_of(
      request, dem, {.device = make_cpu_backend()->used(), .threads = rules.threads}, warnings);
  report.product = "grade";
  report.step_m = rules.step_m;
  report.sustained_m = options.grade.sustained_m;
  const FigureRules figures{options.stencil.units, empty_classes(request.main()),
                            report.sustained_m};
  report.lines.resize(lines.all.size());
  const auto sum_up = [&](std::size_t k, const Progress& /*keep_going*/) {
    const auto own = std::ranges::equal_range(segments, k, {}, &MeasuredSegment::line);
    report.lines[k] = figures_of(lines.all[k].name, {own.begin(), own.end()}, figures);
  };
  for_each_item(std::ssize(lines.all), rules.threads, [&]() -> Worker { return sum_up; }, {});
  warn_of_gaps(report, options.grade, warnings);
  files.publish(report, segments, warnings);
  report.warnings = warnings.all();
  return report;
}

}  // namespace

Report run_grade_job(const Input& input, const Request& request) {
  return run_on_input(input, request.options,
                      [&](const Input& opened) { return measure_grades(opened, request); });
}

}  // namespace clino
