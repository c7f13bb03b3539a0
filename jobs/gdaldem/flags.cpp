#include "jobs/gdaldem/flags.hpp"

#include <charconv>
#include <cmath>
#include <map>

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino::like_gdaldem {
namespace {

constexpr std::string_view with_a_value =
    " -of -f -b -co -alg -s -scale -xscale -yscale -z -az -azimuth -alt -altitude ";
constexpr std::string_view in_any_mode = " -of -f -b -co -compute_edges -q -quiet ";

const std::map<std::string, std::string_view>& flags_by_mode() {
  static const std::map<std::string, std::string_view> flags{
      {"slope", " -alg -p -s -scale -xscale -yscale "},
      {"aspect", " -alg -trigonometric -zero_for_flat "},
      {"hillshade",
       " -alg -s -scale -xscale -yscale -z -az -azimuth -alt -altitude -combined -multidirectional "
       "-igor "},
      {"tri", " -alg "},
      {"tpi", ""},
      {"roughness", ""},
      {"color-relief", " -alpha -exact_color_entry -nearest_color_entry "}};
  return flags;
}

// The flags that were given, keyed by canonical spelling. If a flag repeats, its last value wins.
class Given {
 public:
  void add(const std::string& flag, const std::string& value) {
    const std::map<std::string, std::string> aliases{
        {"-f", "-of"}, {"-scale", "-s"}, {"-azimuth", "-az"}, {"-altitude", "-alt"}};
    values_[aliases.contains(flag) ? aliases.at(flag) : flag] = value;
  }

  [[nodiscard]] bool has(const std::string& flag) const { return values_.contains(flag); }
  [[nodiscard]] std::string text(const std::string& flag) const {
    return has(flag) ? values_.at(flag) : "";
  }

  [[nodiscard]] double number(const std::string& flag, double otherwise) const {
    if (!has(flag)) return otherwise;
    const std::string& given = values_.at(flag);
    const char* end = given.data() + given.size();
    double value = 0;
    const auto parsed =
        std::from_chars(given.data() + (given.starts_with('+') ? 1 : 0), end, value);
    if (parsed.ec == std::errc() && parsed.ptr == end && std::isfinite(value)) return value;
    throw UsageError(fmt::format("{} needs a number, not \"{}\".", flag, given));
  }

  void exclusive(const std::string& one, const std::string& other) const {
    if (has(one) && has(other)) throw UsageError(fmt::format("{} cannot go with {}.", one, other));
  }

 private:
  std::map<std::string, std::string> values_;
};

void read_scale(const Given& given, Flags& flags) {
  given.exclusive("-s", "-xscale");
  given.exclusive("-s", "-yscale");
  if (given.has("-xscale") != given.has("-yscale"))
    throw UsageError("-xscale and -yscale go together.");
  if (!given.has("-s") && !given.has("-xscale")) return;
  const double both = given.number("-s", 1);
  flags.scale = {given.number("-xscale", both), given.number("-yscale", both)};
  if (flags.scale->x <= 0 || flags.scale->y <= 0) throw UsageError("A scale must be above 0.");
}

void read_formula(const Given& given, Flags& flags) {
  given.exclusive("-combined", "-multidirectional");
  given.exclusive("-combined", "-igor");
  given.exclusive("-multidirectional", "-igor");
  given.exclusive("-multidirectional", "-az");
  given.exclusive("-igor", "-alt");
  const std::string algorithm = lowercase(given.text("-alg"));
  const bool tri = flags.mode == "tri";
  if (given.has("-alg") && !(tri ? is_one_of(algorithm, {"riley", "wilson"})
                                 : is_one_of(algorithm, {"horn", "zevenbergenthorne"}))) {
    throw UsageError(
        fmt::format("-alg must be {}.", tri ? "Riley or Wilson" : "Horn or ZevenbergenThorne"));
  }
  const bool four = algorithm == "zevenbergenthorne";
  flags.formula = algorithm == "wilson"    ? "gdaldem wilson"
                  : given.has("-combined") ? "gdaldem combined"
                  : given.has("-igor")     ? "gdaldem igor"
                                           : flags.mode;
  flags.stencil.method = four ? Method::zevenbergen_thorne : Method::horn;
  flags.stencil.units = given.has("-p") ? Units::percent : Units::degrees;
  flags.stencil.light = {given.number("-az", 315), given.number("-alt", 45), 1,
                         given.has("-multidirectional")};
  flags.z = given.number("-z", 1);
  flags.trigonometric = given.has("-trigonometric");
  flags.zero_for_flat = given.has("-zero_for_flat");
}

}  // namespace

Flags parse_flags(const std::vector<std::string>& arguments) {
  Flags flags{.mode = arguments.empty() ? "" : lowercase(arguments.front())};
  if (!flags_by_mode().contains(flags.mode)) {
    throw UsageError("Name a mode: hillshade, slope, aspect, color-relief, TRI, TPI or roughness.");
  }
  const std::string_view own = flags_by_mode().at(flags.mode);
  const bool relief = flags.mode == "color-relief";
  Given given;
  std::vector<std::string> files;
  for (auto word = arguments.begin() + 1; word != arguments.end(); ++word) {
    if (word->size() < 2 || !word->starts_with('-')) {
      files.push_back(*word);
      continue;
    }
    const std::string flag = lowercase(word->substr(word->starts_with("--") ? 1 : 0));
    const std::string spaced = fmt::format(" {} ", flag);
    if (!contains(own, spaced) && !contains(in_any_mode, spaced)) {
      throw UsageError(fmt::format("{} is not a flag of gdaldem {}.", *word, arguments.front()));
    }
    const bool takes_value = contains(with_a_value, spaced);
    if (takes_value && ++word == arguments.end())
      throw UsageError(fmt::format("{} needs a value.", flag));
    given.add(flag, takes_value ? *word : "");
    if (flag == "-co") flags.writing.creation_options.push_back(*word);
    if (relief && contains(own, spaced)) flags.relief_flags.push_back(flag);
  }
  if (files.size() != (relief ? 3 : 2)) {
    throw UsageError(fmt::format("gdaldem {} needs an input{} and an output.", arguments.front(),
                                 relief ? ", a file of colours" : ""));
  }
  flags.input = files.front();
  flags.colours = relief ? files[1] : "";
  flags.output = files.back();
  flags.writing.format = given.text("-of");
  flags.compute_edges = given.has("-compute_edges");
  const double band = given.number("-b", 1);
  if (band < 1 || band > 1e6 || band != std::floor(band)) throw UsageError("-b counts from 1.");
  flags.band = static_cast<int>(band);
  read_scale(given, flags);
  read_formula(given, flags);
  return flags;
}

}  // namespace clino::like_gdaldem
