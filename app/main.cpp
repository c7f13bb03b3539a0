#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <span>
#include <sstream>

#include "app/arguments.hpp"
#include "app/console.hpp"
#include "app/gdaldem.hpp"
#include "app/messages.hpp"
#include "app/tables.hpp"
#include "clino/compare.hpp"
#include "core/platform/process.hpp"

namespace clino::app {
namespace {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2, check_failed = 3 };

// Makes process-wide settings, which the library itself must not change. Changing the environment
// is safe here because no other thread is running yet.
void tune_process(const ExecutionOptions& execution, const std::vector<std::string>& inputs) {
  // By default GDAL's block cache may take 5% of the machine's memory, so it is capped. Only warped
  // VRTs and the writers of formats other than GeoTIFF fill the cache. A VRT input keeps the
  // default unless --memory is given, because a warp whose source strips are evicted decodes them
  // again for every block. --memory also overrides GDAL_CACHEMAX in the environment.
  const auto is_vrt = [](const std::string& name) {
    return name.ends_with(".vrt") || name.ends_with(".VRT");
  };
  if (!execution.memory && std::any_of(inputs.begin(), inputs.end(), is_vrt)) return;
  const std::int64_t megabytes =
      std::clamp<std::int64_t>(execution.memory.value_or(256 << 20) >> 23, 8, 4096);
  set_environment("GDAL_CACHEMAX", std::to_string(megabytes), execution.memory.has_value());
}

Report compute(const Arguments& arguments, const Console& console) {
  return console.follow(arguments.quiet, [&](const Progress& progress) {
    Options options = arguments.options;
    options.progress = progress;
    switch (arguments.command) {
      case Arguments::Command::stats: return stats(arguments.inputs, options);
      case Arguments::Command::grade: return grade(arguments.inputs, options);
      case Arguments::Command::stack:
        return stack_file(arguments.inputs, arguments.output, options);
      default: return derive_file(arguments.product, arguments.inputs, arguments.output, options);
    }
  });
}

ExitStatus run_job(const Arguments& arguments, const Console& console) {
  tune_process(arguments.options.execution, arguments.inputs);
  const OutputOptions& output = arguments.options.output;
  const auto is_stdout = [](const std::string& path) {
    return path == "-" || path == "/vsistdout/";
  };
  const bool pipes = is_stdout(arguments.output) || is_stdout(arguments.options.questions.report) ||
                     is_stdout(arguments.options.grade.segments) ||
                     std::ranges::any_of(output.also, is_stdout, &Also::path);
  if (pipes && arguments.json)
    throw UsageError(
        "--json needs standard output to itself, so no output can be - or /vsistdout/.", {},
        ErrorCode::conflicting_options);
  // Tiles that run concurrently each need a work queue to the GPU. Each queue takes 13 ms to open,
  // so more queues are requested only for a folder of tiles.
  if (arguments.output.ends_with('/') && !pipes)
    set_environment("CUDA_DEVICE_MAX_CONNECTIONS", "16", false);
  const Report report = compute(arguments, console);

  const bool passed = !report.check || report.check->passed();
  console.warn_of(report);
  if (arguments.json) {
    std::cout << to_json(report) << "\n";
  } else if (passed &&
             (!arguments.quiet || ((report.distribution || !report.lines.empty()) &&
                                   arguments.options.questions.report.empty() &&
                                   arguments.options.grade.segments.empty() && !report.polygons))) {
    (pipes ? std::cerr : std::cout)
        << tables(report, arguments.options,
                  arguments.options.questions.report.empty() ? SIZE_MAX : 20)
        << std::flush;
  }
  if (report.check && !(arguments.quiet && passed)) console.inform(check_line(report));
  if (passed && !arguments.quiet) console.inform(summary(report));
  return passed ? done : check_failed;
}

ExitStatus run_comparison(const Arguments& arguments, const Console& console) {
  tune_process(arguments.options.execution, arguments.inputs);
  Comparison found;
  console.follow(arguments.quiet, [&](const Progress& progress) {
    found = compare(arguments.inputs.at(0), arguments.inputs.at(1), arguments.tolerance,
                    arguments.options.execution, progress);
    return Report();
  });
  if (arguments.json) {
    std::cout << to_json(found) << "\n";
  } else if (!arguments.quiet || !found.equal()) {
    std::istringstream lines(to_text(found));
    for (std::string line; std::getline(lines, line);) std::cout << printable(line) << "\n";
  }
  return found.equal() ? done : check_failed;
}

ExitStatus run(const Arguments& arguments, const Console& console) {
  switch (arguments.command) {
    case Arguments::Command::product:
    case Arguments::Command::stack:
    case Arguments::Command::grade:

    case Arguments::Command::stats: return run_job(arguments, console);
    case Arguments::Command::compare: return run_comparison(arguments, console);
    case Arguments::Command::devices:
      std::cout << (arguments.json ? devices_json(devices()) : device_list(devices()));
      return done;
    default: std::cout << arguments.help; return done;
  }
}

ExitStatus run_and_explain(int argc, const char* const* argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const Console console(words);
  const auto of_gdaldem = gdaldem_arguments(argc, argv);
  try {
    if (!of_gdaldem) return run(parse_arguments(argc, argv), console);
    tune_process({}, *of_gdaldem);
    run_gdaldem(*of_gdaldem, console);
    return done;
  } catch (const std::exception& thrown) {
    const auto* own = dynamic_cast<const Error*>(&thrown);
    Error error = own != nullptr ? *own : Error(thrown.what());
    error.reword(without_secrets_of(words, error.what()));  // the message may quote an argument
    const auto* of_tiles = dynamic_cast<const TilesError*>(&thrown);
    if (of_tiles != nullptr) console.warn_of(of_tiles->report());
    console.fail(error);
    if (std::ranges::count(words, "--json") > 0)
      std::cout << error_json(error, of_tiles != nullptr ? &of_tiles->report() : nullptr);
    return dynamic_cast<const UsageError*>(&thrown) != nullptr && !of_gdaldem ? wrong_usage
                                                                              : failed;
  }
}

}  // namespace
}  // namespace clino::app

int main(int argc, char** argv) {
  using namespace clino::app;
  clino::prepare_standard_streams();
  const ExitStatus status = run_and_explain(argc, argv);
  if (!std::cout.flush()) {
    std::cerr << "clino: Cannot write to standard output.\n";
    return failed;
  }
  if (status != done) clino::obey_deferred_signal();
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  // Every file is closed by now. The libraries' destructors would add a tenth to a small job.
  if (std::fflush(nullptr) == 0) std::_Exit(status);
#endif
  return status;
}
