#include "clino/compare.hpp"

#include "core/text.hpp"
#include "io/comparison.hpp"
#include "io/session.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/open_input.hpp"
#include "jobs/options/option.hpp"
#include "jobs/report.hpp"

namespace clino {

Comparison compare(const std::string& a, const std::string& b, double tolerance,
                   const ExecutionOptions& execution, const Progress& progress) {
  if (!(tolerance >= 0))
    throw UsageError("--tolerance must be a number from 0 up.", "tolerance", ErrorCode::bad_value);
  const Options options{.execution = execution, .progress = progress};
  validate(options, Scope::files);
  Comparison found;
  JobSession(options).run([&] {
    const OpenedInput both(std::vector{a, b}, progress);
    const std::vector<std::string>& paths = both.get().paths();
    both.run([&] {
      explain_system_errors(a, [&] {
        found = compare_paths(paths[0], paths[1], tolerance, threads_of(execution), progress);
      });
    });
  });
  return found;
}

std::string to_text(const Comparison& comparison) {
  std::string text = comparison.equal() ? "Equal" : "Different";
  if (comparison.cells > 0) {
    text += fmt::format(
        ": of {} cells, {} differ by over {:g}, and {} have a value in only one. The largest "
        "difference is {:.6g}",
        comparison.cells, comparison.cells_over, comparison.tolerance, comparison.nodata_mismatches,
        comparison.max_difference);
  }
  text += ".\n";
  if (const auto& cell = comparison.worst; cell && !comparison.equal()) {
    const auto shown = [](double value) {
      return std::isnan(value) ? "nodata" : fmt::format("{:.9g}", value);
    };
    text += fmt::format(
        "The worst cell is at column {}, row {}{}{}{}: A has {} and B has {}.\n", cell->column,
        cell->row,
        cell->x && cell->y ? fmt::format(" (x {}, y {})", readable(*cell->x), readable(*cell->y))
                           : "",
        cell->band > 1 ? fmt::format(" of band {}", cell->band) : "",
        cell->file.empty() ? "" : " of " + cell->file, shown(cell->a), shown(cell->b));
  }
  for (const std::string& sentence : comparison.mismatches) text += sentence + "\n";
  return text;
}

}  // namespace clino
