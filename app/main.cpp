#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <span>

#include "app/arguments.hpp"
#include "app/gdaldem.hpp"
#include "app/messages.hpp"
#include "app/progress_bar.hpp"
#include "app/signals.hpp"
#include "app/tables.hpp"

namespace clino::app {
namespace {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2, check_failed = 3 };

// Settings for the whole process, which the library must leave alone. No thread is running yet.
void tune_process(const ExecutionOptions& execution, const std::vector<std::string>& inputs) {
  // GDAL's cache may take 5% of the machine's memory. Only other formats' writers and warped VRTs
  // fill it, and a warp that loses its source's strips decodes them again for every block.
  // --memory wins over the environment.
  const auto is_vrt = [](const std::string& name) {
    return name.ends_with(".vrt") || name.ends_with(".VRT");
  };
  if (!execution.memory && std::any_of(inputs.begin(), inputs.end(), is_vrt)) return;
  const std::int64_t megabytes =
      std::clamp<std::int64_t>(execution.memory.value_or(256 << 20) >> 23, 8, 4096);
  setenv("GDAL_CACHEMAX", std::to_string(megabytes).c_str(), execution.memory ? 1 : 0);
}

Report compute(const Arguments& arguments) {
  return with_progress_bar(!arguments.quiet, [&](const Progress& progress) {
    Options options = arguments.options;
    options.progress = progress;
    if (arguments.command == Arguments::Command::stats) return stats(arguments.inputs, options);
    return derive_file(arguments.product, arguments.inputs, arguments.output, options);
  });
}

ExitStatus run_job(const Arguments& arguments) {
  tune_process(arguments.options.execution, arguments.inputs);
  const OutputOptions& output = arguments.options.output;
  const bool pipes =
      arguments.output == "/vsistdout/" || arguments.options.questions.report == "/vsistdout/" ||
      std::ranges::any_of(output.also, [](const Also& one) { return one.path == "/vsistdout/"; });
  if (pipes && arguments.json)
    throw UsageError("--json needs standard output to itself, so it cannot go with /vsistdout/.");
  // Tiles side by side each want a queue to the GPU. Each queue takes 13 ms to open.
  if (arguments.output.ends_with('/') && !pipes) setenv("CUDA_DEVICE_MAX_CONNECTIONS", "16", 0);
  const Report report = compute(arguments);

  const bool passed = !report.check || report.check->passed();
  print_warnings(report);
  if (arguments.json) {
    std::cout << to_json(report) << "\n";
  } else if (passed && (!arguments.quiet ||
                        (report.distribution && arguments.options.questions.report.empty()))) {
    (pipes ? std::cerr : std::cout)
        << tables(report, arguments.options.questions.area_unit,
                  arguments.options.questions.report.empty() ? SIZE_MAX : 20)
        << std::flush;
  }
  if (report.check && !(arguments.quiet && passed)) std::cerr << check_line(report);
  if (passed && !arguments.quiet) std::cerr << summary(report);
  return passed ? done : check_failed;
}

ExitStatus run(const Arguments& arguments) {
  switch (arguments.command) {
    case Arguments::Command::product:
    case Arguments::Command::stats: return run_job(arguments);
    case Arguments::Command::devices:
      std::cout << (arguments.json ? devices_json(devices()) : device_list(devices()));
      return done;
    default: std::cout << arguments.help; return done;
  }
}

// An error about the command line may repeat any of its words. This takes out the parts that may be
// secret: an address's query and password, and the value of a --config.
std::string without_secrets_of(std::span<const char* const> words, std::string sentence) {
  constexpr std::size_t none = std::string_view::npos;
  const auto hide = [&](std::string_view secret) {
    for (std::size_t at = 0; secret.size() > 1 && (at = sentence.find(secret, at)) != none;)
      sentence.erase(at, secret.size());
  };
  for (std::size_t k = 1; k < words.size(); ++k) {
    const std::string_view word = words[k];
    constexpr std::string_view joined_flag = "--config=";
    constexpr std::size_t shortest_secret = 6;  // "YES" is none
    if (word.starts_with(joined_flag) || std::string_view(words[k - 1]) == "--config") {
      const std::size_t equals =
          word.find('=', word.starts_with(joined_flag) ? joined_flag.size() : 0);
      if (equals != none && word.size() - equals > shortest_secret) hide(word.substr(equals));
    }
    const std::size_t scheme = word.find("://");
    const std::size_t query = word.find_first_of("?#", std::min(scheme, word.find("/vsicurl")));
    if (query != none) hide(word.substr(query));
    if (scheme >= query) continue;
    const std::string_view host = word.substr(scheme + 3, word.find('/', scheme + 3) - scheme - 3);
    hide(host.substr(0, host.rfind('@') + 1));
  }
  return sentence;
}

ExitStatus run_and_explain(int argc, const char* const* argv) {
  const auto of_gdaldem = gdaldem_arguments(argc, argv);
  try {
    if (!of_gdaldem) return run(parse_arguments(argc, argv));
    tune_process({}, *of_gdaldem);
    run_gdaldem(*of_gdaldem);
    return done;
  } catch (const std::exception& error) {
    const auto* of_tiles = dynamic_cast<const TilesError*>(&error);
    if (of_tiles != nullptr) print_warnings(of_tiles->report());
    const std::string sentence = without_secrets_of({argv, argv + argc}, error.what());
    std::cerr << "clino: " << printable(sentence) << "\n";
    if (std::find(argv, argv + argc, std::string_view("--json")) != argv + argc) {
      std::cout << error_json(sentence, of_tiles != nullptr ? &of_tiles->report() : nullptr);
    }
    return dynamic_cast<const UsageError*>(&error) != nullptr && !of_gdaldem ? wrong_usage : failed;
  }
}

}  // namespace
}  // namespace clino::app

int main(int argc, char** argv) {
  using namespace clino::app;
  const ExitStatus status = run_and_explain(argc, argv);
  if (!std::cout.flush()) {
    std::cerr << "clino: Cannot write to standard output.\n";
    return failed;
  }
  if (status != done) obey_deferred_signal();
  return status;
}
