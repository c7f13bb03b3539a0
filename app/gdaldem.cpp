#include "app/gdaldem.hpp"

#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "app/console.hpp"
#include "app/messages.hpp"
#include "app/suggestions.hpp"
#include "clino/clino.hpp"
#include "clino/gdaldem.hpp"
#include "core/platform/path.hpp"
#include "core/platform/process.hpp"

namespace clino::app {
namespace {

constexpr const char* usage = R"(gdaldem's flags and results, at clino's speed.

Usage: clino gdaldem MODE INPUT OUTPUT [-of FORMAT] [-b BAND] [-co KEY=VALUE]... [-compute_edges] [-q]

  slope         [-alg Horn|ZevenbergenThorne] [-p] [-s SCALE | -xscale X -yscale Y]
  aspect        [-alg Horn|ZevenbergenThorne] [-trigonometric] [-zero_for_flat]
  hillshade     [-alg Horn|ZevenbergenThorne] [-s SCALE | -xscale X -yscale Y] [-z FACTOR]
                [-az DEGREES] [-alt DEGREES] [-combined | -multidirectional | -igor]
  TRI           [-alg Riley|Wilson]
  TPI, roughness
  color-relief  INPUT COLOURS OUTPUT [-alpha] [-exact_color_entry | -nearest_color_entry]
)";

// Returns a "did you mean" hint for the first argument that is a near miss of a mode or a flag in
// the usage above, or "" if no argument is.
std::string suggestion_for(const std::vector<std::string>& arguments) {
  const std::vector<std::string> modes{"slope", "aspect",    "hillshade",   "TRI",
                                       "TPI",   "roughness", "color-relief"};
  std::vector<std::string> flags{"-f", "-scale", "-azimuth", "-altitude", "-quiet"};
  const std::string_view text = usage;
  for (std::size_t at = text.find('-'); at != std::string_view::npos; at = text.find('-', at + 1)) {
    if (text[at - 1] == ' ' || text[at - 1] == '[')
      flags.emplace_back(text.substr(at, text.find_first_of(" ]", at) - at));
  }
  for (const std::string& word : arguments) {
    const bool is_mode = &word == &arguments.front();
    if (!is_mode && !word.starts_with('-')) continue;
    const std::vector<std::string>& known = is_mode ? modes : flags;
    const auto is_it = [&](const std::string& one) {
      return strcasecmp(one.c_str(), word.c_str()) == 0;
    };
    if (std::ranges::any_of(known, is_it)) continue;
    if (std::string hint = did_you_mean(word, known); !hint.empty()) return hint;
  }
  return "";
}

}  // namespace

std::optional<std::vector<std::string>> gdaldem_arguments(int argc, const char* const* argv) {
  if (argc > 0 && Path(argv[0]).stem() == "gdaldem") return {{argv + 1, argv + argc}};
  if (argc > 1 && std::string_view(argv[1]) == "gdaldem") return {{argv + 2, argv + argc}};
  return std::nullopt;
}

void run_gdaldem(const std::vector<std::string>& arguments, const Console& console) {
  std::vector<std::string> own;
  bool quiet = false;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::string& word = arguments[k];
    const auto next = [&] {
      if (++k == arguments.size()) throw UsageError(word + " needs a value.");
      return arguments[k];
    };
    if (word == "--help" || word == "-h" || word == "--long-usage" || word == "--version") {
      std::cout << (word == "--version" ? "clino " + std::string(version()) + "\n" : usage);
      return;
    }
    // --config and --debug are common to all GDAL programs, and act as environment variables do.
    if (word == "--config") {
      const std::string key = next();
      const std::size_t equals = key.find('=');
      const std::string value = equals == std::string::npos ? next() : key.substr(equals + 1);
      set_environment(key.substr(0, equals), value);
    } else if (word == "--debug") {
      set_environment("CPL_DEBUG", next());
    } else {
      quiet |= word == "-q" || word == "-quiet" || word == "--quiet";
      own.push_back(word);
    }
  }
  try {
    console.warn_of(
        console.follow(quiet, [&](const Progress& progress) { return gdaldem(own, progress); }));
  } catch (const UsageError& error) {
    const std::string hint = suggestion_for(own);
    if (hint.empty()) throw;
    const std::string sentence = error.what();
    throw UsageError(sentence.substr(0, sentence.size() - 1) + hint);
  }
}

}  // namespace clino::app
