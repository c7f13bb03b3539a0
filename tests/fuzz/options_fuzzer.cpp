// Built by scripts/fuzz. Any text is a condition, a colour, a distance, an area, a band, a time or
// an address that means what it says, or else is refused.

#include <cstdlib>

#include "clino/errors.hpp"
#include "gdal/network/address.hpp"
#include "io/colour.hpp"
#include "jobs/options/bands.hpp"
#include "jobs/options/horizon.hpp"
#include "jobs/options/value.hpp"
#include "jobs/options/where.hpp"

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

// The floats about a bound must meet it just as they do in doubles.
void try_as_condition(const std::string& text) try {
  const clino::Condition condition = clino::conditions_in({.where = {text}}).front().condition;
  const std::size_t sign = text.find_first_of("<>");
  if (sign == std::string::npos) return;
  const bool or_equal = text[sign + 1] == '=';
  const double bound = std::strtod(&text[sign + (or_equal ? 2 : 1)], nullptr);
  const auto nearest = static_cast<float>(bound);
  for (const float value :
       {std::nextafter(nearest, -INFINITY), nearest, std::nextafter(nearest, INFINITY)})
    require(condition.holds(value, NAN) ==
            ((text[sign] == '<' ? value < bound : value > bound) || (or_equal && value == bound)));
} catch (const clino::UsageError&) {
}

void try_as_colour(const std::string& text) try {
  require(!clino::colour_named(text) || text[0] != '#' ||
          text.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string::npos);
} catch (const clino::UsageError&) {
}

void try_as_radius(const std::string& text) try {
  clino::Radius radius;
  clino::OptionValue{"--radius", text}.into(radius);
  require(radius.metres == 0 || (radius.columns == 0 && radius.rows == 0));
} catch (const clino::UsageError&) {
}

void try_as_step_and_area(const std::string& text) {
  for (const auto set : {clino::set_step, clino::set_min_area}) {
    try {
      clino::Options options;
      set(options, {"--option", text});
      require(options.grade.step_m || options.questions.min_area_m2);
    } catch (const clino::UsageError&) {
    }
  }
}

void try_as_bands(const std::string& text) try {
  clino::Options options;
  clino::set_bands(options, {"--bands", text});
  for (const clino::Band& band : clino::bands_in(options))
    require(clino::lowercase(band.name).starts_with(band.product->name));
} catch (const clino::UsageError&) {
}

void try_as_time(const std::string& text) try {
  clino::validate_horizon({.stencil = {.horizon = {.time = text}}}, {});
  require(text.empty() || (text.size() >= 17 && text[4] == '-' && text[13] == ':'));
} catch (const clino::UsageError&) {
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  try_as_condition(text);
  try_as_colour(text);
  try_as_radius(text);
  try_as_step_and_area(text);
  try_as_bands(text);
  try_as_time(text);
  const auto address = clino::address_of(text);
  require(!address || text.starts_with("/vsicurl?") ||
          address->root_as_given + address->key + address->query == text);
  require(clino::without_secrets(text).size() <= text.size());
  return 0;
}
